"""A Python script that repeats a fit. Users' text enters it only through `repr`."""

import math
import textwrap
from collections.abc import Mapping
from dataclasses import asdict, replace
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from fitscope.arrays import Array, Indices
from fitscope.data import Table, read_table
from fitscope.errors import InputError
from fitscope.export.subject import Subject
from fitscope.options import AUTO, Options
from fitscope.progress import Progress, portion
from fitscope.project.document import Fit
from fitscope.project.setup import Setup
from fitscope.verdicts.verdict import Verdict

_ROWS_ALWAYS_WRITTEN_IN = 100
_MOST_RANGES = 200
_INDENT = "    "


def as_script(subject: Subject) -> str:
    dataset, problem, rows, progress = subject.dataset, subject.result.problem, subject.rows, subject.progress
    setup, remark = _repeating(subject.fit, progress)
    keywords = setup.weighting.keywords(dataset) | setup.constraints() | _option_keywords(setup)
    variables = {name: dataset.variables[name] for name in problem.variables}
    names = ["x"] if len(variables) == 1 else [f"x{i + 1}" for i in range(len(variables))]
    arrays = {name: value for name, value in keywords.items() if isinstance(value, np.ndarray)}
    assert dataset.y_values is not None
    columns = {**dict(zip(names, variables.values(), strict=True)), "y": dataset.y_values, **arrays}
    pairs = ", ".join(f"{variable!r}: {name}" for variable, name in zip(variables, names, strict=True))
    arguments = [repr(setup.formula), "x" if list(variables) == ["x"] else f"{{{pairs}}}", "y"]
    for name, value in keywords.items():
        if name in arrays or value != {}:
            arguments.append(f"{name}={name if name in arrays else _literal(value)}")
    lines = [
        '"""Repeats a fit made with Fitscope."""\n\nimport numpy as np\n\nimport fitscope\n',
        *(_read_from_file(dataset.table, columns, rows, progress) or _written_in(columns, rows, progress)),
        f"\n{remark}result = fitscope.fit(",
        *(f"{_INDENT}{argument}," for argument in arguments),
        ")\nprint(result.message)\nfor name, value in result.params.items():",
        '    print(f"{name} = {value!r} +/- {result.errors[name]:.3g}")\n',
    ]
    return "\n".join(lines)


def _repeating(fit: Fit, progress: Progress) -> tuple[Setup, str]:
    """A setup that ends where the fit did, and a comment on it. A run may have been stopped or steered."""
    setup, result = fit.setup, fit.result
    if setup.options.method == AUTO and result.verdict in (Verdict.BEST, Verdict.UNDETERMINED):
        return setup, ""  # the search has nothing to steer, and only a whole one earns these verdicts
    run = setup.run(portion(progress, 0, 0))
    for step in run:
        progress(step.iteration / (result.n_steps + 1))
        if step.iteration == result.n_steps:
            break
    reached = list(run.last.params.values())
    if np.allclose(reached, list(result.params.values()), rtol=1e-9, atol=0, equal_nan=True):
        if result.verdict.is_good or next(run, None) is None:
            return setup, ""
        return _capped(setup, result.n_steps), "# The run was stopped after this many steps.\n"
    setup = setup.starting_at(result.params)
    remark = "# The run was steered by hand, so this starts where it ended.\n"
    return (setup if result.verdict.is_good else _capped(setup, 0)), remark


def _capped(setup: Setup, max_steps: int) -> Setup:
    return replace(setup, options=replace(setup.options, max_steps=max_steps))


def _option_keywords(setup: Setup) -> dict[str, Any]:
    usual = vars(Options())
    chosen = {name: value for name, value in vars(setup.options).items() if value != usual[name]}
    settings = {name: value for name, value in chosen.pop("settings", {}).items() if value is not None}
    fixed = setup.constraints()["fixed"]
    return {
        "start": {name: v for name, v in setup.start().items() if name not in fixed},
        **chosen,
        **settings,
    }


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))})"
    if isinstance(value, float) and math.isinf(value):
        return "np.inf" if value > 0 else "-np.inf"
    return repr(
        value.value if isinstance(value, Enum) else value.item() if isinstance(value, np.generic) else value
    )


def _written_in(columns: Mapping[str, Array], rows: Indices, progress: Progress) -> list[str]:
    lines = []
    for name, values in columns.items():
        lines.append(f'{name} = np.array("""')
        for part in np.array_split(values[rows], 1 + len(rows) // 5_000):
            progress(0.0)
            lines += [
                _INDENT + line
                for line in textwrap.wrap(" ".join(map(repr, part.tolist())), 100, break_on_hyphens=False)
            ]
        lines.append('""".split(), dtype=float)')
    return lines


def _read_from_file(
    table: Table, columns: Mapping[str, Array], rows: Indices, progress: Progress
) -> list[str]:
    """No lines, unless the data is long and its file still gives exactly these numbers."""
    ranges = np.split(rows, np.flatnonzero(np.diff(rows) > 1)[: _MOST_RANGES + 1] + 1)
    titles = [next((c.name for c in table.fields if c.values is v), None) for v in columns.values()]
    if len(rows) <= _ROWS_ALWAYS_WRITTEN_IN or len(ranges) > _MOST_RANGES or not table.source:
        return []
    path = str(Path(table.source).absolute())
    settings = {name: value for name, value in asdict(table.settings).items() if value is not None}
    try:
        again = read_table(path, progress=progress, **settings)
    except InputError:
        return []
    stated = "".join(f", {name}={value!r}" for name, value in settings.items())
    lines = [
        f"table = fitscope.read_table({path!r}{stated})",
        f"rows = np.r_[{', '.join(f'{each[0]}:{each[-1] + 1}' for each in ranges)}]",
    ]
    for (name, values), title in zip(columns.items(), titles, strict=True):
        if title is None:
            lines.append(f"{name} = rows + 1.0")
        elif title in again.names and np.array_equal(again.column(title).values, values, equal_nan=True):
            lines.append(f"{name} = table.column({title!r}).values[rows]")
        else:
            return []
    return lines
