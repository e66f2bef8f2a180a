"""Loads what the engine otherwise loads late, for a program that has an idle moment to spare."""

from importlib import import_module

from fitscope.progress import Progress
lazy from fitscope.library import meanings_of

_LATE = (
    "fitscope.api",
    "fitscope.data.text",
    "fitscope.data.workbook",
    "fitscope.export.registry",
    "fitscope.many.api",
    "fitscope.project.file",
    "fitscope.landscape.plan",
    "fitscope.export.film",
    "chardet",
    "scipy.special",
    "polars",
)


def preload(progress: Progress) -> None:
    for index, name in enumerate(_LATE):
        progress(index / len(_LATE))
        import_module(name)
    meanings_of("a*x")  # reads and parses the library
