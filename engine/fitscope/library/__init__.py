"""Models kept as data, the components of a fit, and choosing between models."""

from fitscope.library.adding import add_peak
from fitscope.library.builtin import MAX_DEGREE, polynomial
from fitscope.library.catalogue import (
    find_model,
    meanings_of,
    model_meant_by,
    models,
    name_of,
    peak_shapes,
)
from fitscope.library.comparison import Compared, FTest, compare, f_test
from fitscope.library.components import Component, components
from fitscope.library.entry import LibraryModel
from fitscope.library.own import remove_model, save_model
from fitscope.library.suggestions import Suggestion, suggest, suggest_for

__all__ = [
    "MAX_DEGREE",
    "Compared",
    "Component",
    "FTest",
    "LibraryModel",
    "Suggestion",
    "add_peak",
    "compare",
    "components",
    "f_test",
    "find_model",
    "meanings_of",
    "model_meant_by",
    "models",
    "name_of",
    "peak_shapes",
    "polynomial",
    "remove_model",
    "save_model",
    "suggest",
    "suggest_for",
]
