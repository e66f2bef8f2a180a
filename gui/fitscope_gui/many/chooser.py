"""The controls that choose the data sets and the shared parameters."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from enum import IntEnum
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QListWidget, QListWidgetItem, QWidget

from fitscope.data.table import unique_names
from fitscope.errors import InputError
from fitscope.many.sets import Selection, Source, curves_and_parameters, label_columns, read_sources
from fitscope.project.setup import Setup
from fitscope_gui.core.jobs import Jobs
from fitscope_gui.widgets.basic import button, column, label, row, tooltip


class Split(IntEnum):
    COLUMNS = 0
    GROUPS = 1
    FILES = 2


_TITLES = ("Each y column", "Each group of rows", "Each file")
_HINTS = (
    "All share one x, and an excluded row is left out of all. To drop one point, delete its cell.",
    "The rows with one label in this column are one data set.",
    "Each is read like the open data, with the same columns.",
)


class CheckList(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.names: list[str] = []

    def offer(self, names: Sequence[str], *, checked: bool) -> None:
        """Names that are offered already keep their state. `checked` is that of the others."""
        if list(names) != self.names:
            known = dict.fromkeys(self.names, False) | dict.fromkeys(self.chosen(), True)
            self.names = list(names)
            self.clear()
            for name in names:
                QListWidgetItem(name, self).setToolTip(tooltip(name))
            self.choose({name for name in names if known.get(name, checked)})

    def choose(self, names: Collection[str]) -> None:
        for i, name in enumerate(self.names):
            self.item(i).setCheckState(Qt.CheckState.Checked if name in names else Qt.CheckState.Unchecked)

    def places(self) -> list[int]:
        return [i for i in range(self.count()) if self.item(i).checkState() == Qt.CheckState.Checked]

    def chosen(self) -> tuple[str, ...]:
        return tuple(self.names[i] for i in self.places())

    def toggle_all(self) -> None:
        self.choose(() if len(self.places()) == self.count() else set(self.names))


class Chooser(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._lane, self._setup = jobs.lane(), Setup()
        self._added: tuple[Source, ...] = ()
        self._is_split_chosen = False
        self.split, self.group = QComboBox(), QComboBox()
        self.split.setAccessibleName("Data sets")
        self.group.setAccessibleName("Column of labels")
        self.split.addItems(_TITLES)
        self.group.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.columns, self.files, self.shared = map(CheckList, ("y columns", "Files", "Shared parameters"))
        self._hint = label(role="muted", wrap=True)
        self._all = button("All or none", self.columns.toggle_all, role="quiet")
        self._add = button("Add files…", self._ask_for_files, glyph="plus")
        self._box = column(
            label("Data sets", "heading"),
            self.split,
            self._hint,
            self.group,
            self.columns,
            self.files,
            row(self._all, self._add, None),
            None,
            label("Shared parameters", "heading"),
            label("A ticked one takes a single value for all the data sets.", "muted", wrap=True),
            self.shared,
        )
        for names in (self.columns, self.files):
            self._box.setStretchFactor(names, 100)
        self.setLayout(self._box)
        self.split.currentIndexChanged.connect(self._show_split)
        self.split.activated.connect(self._remember_choice)
        self._show_split()

    def offer(self, setup: Setup) -> None:
        """Lists what this setup's data and formula allow."""
        self._setup, data = setup, setup.dataset
        curves, parameters = curves_and_parameters(setup)
        self.columns.offer(curves, checked=True)
        self.shared.offer(parameters, checked=False)
        self.shared.setFixedHeight(min(len(parameters), 7) * self.shared.sizeHintForRow(0) + 8)
        current, labels = self.group.currentText(), label_columns(data)
        self.group.clear()
        self.group.addItems(labels)
        self.group.setCurrentText(current)
        self._list_files()
        if not self._is_split_chosen:
            has_text = bool(labels) and bool(data.table.column(labels[0]).labels)
            likely = Split.GROUPS if has_text else Split.COLUMNS if self.columns.count() > 1 else Split.FILES
            self.split.setCurrentIndex(likely)

    def forget(self) -> None:
        """For other work, to which the files that were added do not belong."""
        self._lane.cancel()
        self._added, self._is_split_chosen = (), False
        self.shared.choose(())
        self.offer(self._setup)

    def adopt(self, selection: Selection) -> None:
        """Shows the choices behind a set of results."""
        self._is_split_chosen = True
        self.shared.choose(selection.shared)
        if selection.files:
            self._added = selection.files
            self._list_files()
            self.files.choose(set(self.files.names))
        elif selection.group:
            self.group.setCurrentText(selection.group)
        else:
            self.columns.choose(set(selection.columns))
        self.split.setCurrentIndex(Split.FILES if selection.files else Split.GROUPS if selection.group else 0)

    def selection(self) -> Selection:
        split, sources = self.split.currentIndex(), self._sources()
        chosen = Selection(
            tuple(sources[i] for i in self.files.places()) if split == Split.FILES else (),
            self.columns.chosen() if split == Split.COLUMNS else (),
            self.group.currentText() if split == Split.GROUPS else "",
        )
        if chosen == Selection():
            raise InputError("No data set is chosen. Tick some, or pick a column of labels.")
        return replace(chosen, shared=self.shared.chosen())

    def add_files(self, paths: Iterable[str]) -> None:
        like, known = self._setup.dataset, {s.dataset.table.source for s in self._sources() if s.dataset}
        new = [path for path in paths if str(Path(path).absolute()) not in known]
        self._lane.start(
            lambda progress: read_sources(new, like, progress), self._take, label="Reading files"
        )

    def _take(self, sources: tuple[Source, ...]) -> None:
        sources = (*(source for source in self._sources() if source.dataset), *sources)
        labels = unique_names(source.label for source in sources)
        self._added = tuple(replace(source, label=text) for source, text in zip(sources, labels, strict=True))
        self._remember_choice()
        self.split.setCurrentIndex(Split.FILES)
        self._list_files()

    def _sources(self) -> tuple[Source, ...]:
        """The files that were added, or until there are any, the open data."""
        data = self._setup.dataset
        opened = Source(Path(data.table.source).name or "The open data", data)
        self._added = Selection(self._added).with_edits(data).files
        return self._added or (opened,)

    def _list_files(self) -> None:
        self.files.offer([source.label for source in self._sources()], checked=True)

    def _ask_for_files(self) -> None:
        dialog = QFileDialog(self, "Add files", str(Path(self._setup.dataset.table.source).parent))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.filesSelected.connect(self.add_files)
        dialog.open()

    def _remember_choice(self) -> None:
        self._is_split_chosen = True

    def _show_split(self) -> None:
        split = self.split.currentIndex()
        self._hint.setText(_HINTS[split])
        for place, widgets in enumerate([(self.columns, self._all), (self.group,), (self.files, self._add)]):
            for widget in widgets:
                widget.setVisible(place == split)
