"""What the records of a file must satisfy beyond their types, so that all of them can be shown."""

import numpy as np

from fitscope.data.table import SECONDS_PER, Column, Kind
from fitscope.errors import InputError
from fitscope.many.batch import Batch

_DATE_SECONDS = (-62_135_596_800, 253_402_300_799)
"""The years 1 to 9999."""


def check_record(record: object) -> None:
    if isinstance(record, Column):
        _check_column(record)
    elif isinstance(record, Batch):
        _check_batch(record)


@np.errstate(all="ignore")
def _check_column(column: Column) -> None:
    if column.kind is Kind.NUMBER:
        return
    cells = column.values[~np.isnan(column.values)]
    if column.kind is Kind.TEXT:
        valid = (cells >= 0) & (cells < len(column.labels))
    elif column.unit in SECONDS_PER:
        seconds = np.append(column.to_seconds(cells), column.origin)
        earliest, latest = _DATE_SECONDS if column.kind is Kind.DATE else (-1e300, 1e300)
        valid = (seconds >= earliest) & (seconds <= latest)
    else:
        valid = np.array(False)
    if not valid.all():
        raise InputError(f"Column {column.name[:40]!r} has cells that are not valid.")


def _check_batch(batch: Batch) -> None:
    results, count = batch.results, len(batch.results)
    if not (
        results.values.shape == results.standard_errors.shape == (count, len(results.names))
        and results.rss.shape == results.n_points.shape == (count,)
        and len(results.verdicts) == len(results.messages) == count
        and set(results.shared) <= set(results.names)
        and batch.shown in (None, *range(count))
    ):
        raise InputError("The results of its many data sets do not match them.")
