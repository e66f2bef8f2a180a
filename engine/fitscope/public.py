"""The names that `fitscope` offers."""

from fitscope.api import fit, steps
from fitscope.data import Table, read_table
from fitscope.errors import InputError
from fitscope.export.registry import export_file, export_text
from fitscope.library import (
    compare,
    components,
    f_test,
    find_model,
    models,
    remove_model,
    save_model,
    suggest,
)
from fitscope.many.api import fit_many
from fitscope.many.results import ManyResult
from fitscope.project.file import open_project, save_project
from fitscope.project.recording import record_fit
from fitscope.result import Result
from fitscope.step import Step
from fitscope.verdicts.verdict import Verdict

__all__ = [
    "InputError",
    "ManyResult",
    "Result",
    "Step",
    "Table",
    "Verdict",
    "compare",
    "components",
    "export_file",
    "export_text",
    "f_test",
    "find_model",
    "fit",
    "fit_many",
    "models",
    "open_project",
    "read_table",
    "record_fit",
    "remove_model",
    "save_model",
    "save_project",
    "steps",
    "suggest",
]
