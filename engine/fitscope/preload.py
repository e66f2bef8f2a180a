"""Loads the libraries that the engine imports late, for a program that has an idle moment to spare."""

from importlib import import_module

from fitscope.progress import Progress

_LATE = ("chardet", "scipy.special", "polars")


def preload(progress: Progress) -> None:
    for index, name in enumerate(_LATE):
        progress(index / len(_LATE))
        import_module(name)
