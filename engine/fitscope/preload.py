"""Loads what the engine otherwise loads late, for a program that has an idle moment to spare."""

from importlib import import_module

from fitscope.progress import Progress

_LATE = (
    "fitscope.public",
    "fitscope.landscape.plan",
    "fitscope.export.film",
    "chardet",
    "scipy.special",
    "polars",
)


def preload(progress: Progress) -> None:
    from fitscope.library import meanings_of

    for index, name in enumerate(_LATE):
        progress(index / len(_LATE))
        import_module(name)
    meanings_of("a*x")  # reads and parses the library
