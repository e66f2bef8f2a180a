"""Workbooks, written by other libraries than the one that reads them."""

from datetime import datetime, time

import openpyxl
import pytest
import xlwt
from odf import opendocument, table

from fitscope.data import read_table
from fitscope.errors import InputError

ROWS = [["Run 7"], [], ["x", "y"], ["s", "mV"], [1, 1.234], [2, 950], [3, 1 / 3], ["Total", 951.5]]


def xlsx(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def xls(path, data):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    for r, row in enumerate(data):
        for c, cell in enumerate(row):
            sheet.write(r, c, cell)
    book.save(path)
    return path


def ods(path, data):
    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="data")
    for row in data:
        sheet.addElement(line := table.TableRow())
        for cell in row:
            content = {"valuetype": "string", "stringvalue": cell}
            content = content if isinstance(cell, str) else {"valuetype": "float", "value": cell}
            line.addElement(table.TableCell(**content))
    book.spreadsheet.addElement(sheet)
    book.save(path)
    return path


@pytest.mark.parametrize("write", [xlsx, xls, ods])
def test_each_format_gives_the_stored_numbers(tmp_path, write):
    found = read_table(write(tmp_path / f"book.{write.__name__}", data=ROWS))
    assert [(c.title, c.values.tolist()) for c in found.fields] == [
        ("x (s)", [1, 2, 3]),
        ("y (mV)", [1.234, 950, 1 / 3]),
    ]


def test_sheets_are_chosen_or_found(tmp_path):
    path = xlsx(tmp_path / "b.xlsx", empty=[], about=[["Gain", 2], ["Rate", 5]], one=ROWS, two=[["a"], [5]])
    assert "'one'" in read_table(path).notes[0]
    assert read_table(path, sheet="two").names == read_table(path, sheet=4).names == ["a"]
    with pytest.raises(InputError, match="'one', 'two'"):
        read_table(path, sheet="three")


def test_dates_times_errors_and_numbers_stored_as_text(tmp_path):
    rows = [
        ["d", "c", "y"],
        [datetime(2024, 1, 1), time(0, 1), "1,5"],
        [datetime(2024, 1, 9), time(0, 2), "#N/A"],
    ]
    days, clock, y = read_table(xlsx(tmp_path / "b.xlsx", data=rows)).fields
    assert (days.values.tolist(), clock.values.tolist(), y.text(0), y.text(1)) == (
        [0, 8],
        [60, 120],
        "1.5",
        "",
    )


def test_line_numbers_are_the_sheets_own(tmp_path):
    path = xlsx(tmp_path / "b.xlsx", data=[[], [], [None, 10, 20], [None, 1, 2], [None, 3, 4]])
    assert read_table(path, header_row=3).columns["20"].tolist() == [2, 4]


def test_cut_and_oversized_workbooks_are_refused(tmp_path, monkeypatch):
    far = xlsx(tmp_path / "far.xlsx", data=[{"A": 1, "XFD": 2}] + [[]] * 5000 + [[1]])
    with pytest.raises(InputError, match="cells in a sheet"):
        read_table(far)
    for path in (xlsx(tmp_path / "cut.xlsx", data=ROWS), xls(tmp_path / "cut.xls", ROWS)):
        path.write_bytes(path.read_bytes()[:2000])
        with pytest.raises(InputError, match="cut short"):
            read_table(path)
    monkeypatch.setattr("fitscope.data.limits.MAX_WORKBOOK_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacked"):
        read_table(xlsx(tmp_path / "big.xlsx", data=ROWS))
