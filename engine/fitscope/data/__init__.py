"""Tables: reading them as people saved them, giving their columns roles, and editing them."""

from fitscope.data.dataset import Dataset
from fitscope.data.reading import read_file, read_table
from fitscope.data.settings import AmbiguousReading, ImportSettings
from fitscope.data.table import Column, Kind, Table

__all__ = [
    "AmbiguousReading",
    "Column",
    "Dataset",
    "ImportSettings",
    "Kind",
    "Table",
    "read_file",
    "read_table",
]
