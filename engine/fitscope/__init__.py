"""Fit curves with no starting values, see every step, and get an honest verdict."""

# Lazy, since the window and the command import this package for a few of its modules.
lazy from fitscope.api import fit, steps
lazy from fitscope.data import Table, read_table
lazy from fitscope.errors import InputError
lazy from fitscope.examples import EXAMPLES
lazy from fitscope.export.registry import export_file, export_text
lazy from fitscope.library import (
    compare,
    components,
    f_test,
    find_model,
    models,
    remove_model,
    save_model,
    suggest,
)
lazy from fitscope.many.api import fit_many
lazy from fitscope.many.results import ManyResult
lazy from fitscope.project.file import open_project, save_project
lazy from fitscope.project.recording import record_fit
lazy from fitscope.result import Result
lazy from fitscope.step import Step
lazy from fitscope.verdicts.verdict import Verdict

__all__ = [
    "EXAMPLES",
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
