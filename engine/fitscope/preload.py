"""Loads what the engine otherwise loads late, for a program that has an idle moment to spare."""

from importlib import import_module

from fitscope.library import meanings_of
from fitscope.progress import Progress

_LATE = ("chardet", "scipy.special", "polars")


def preload(progress: Progress) -> None:
    for index, name in enumerate(_LATE):
        progress(index / len(_LATE))
        import_module(name)
    meanings_of("a*x")  # reads and parses the library
