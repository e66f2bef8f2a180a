"""Files as people and instruments write them, each with the numbers it must give."""

import json
from math import inf, nan

import numpy as np
import pytest

from fitscope.data import AmbiguousReading, Dataset, Kind, read_table
from fitscope.errors import InputError
from reference_data import REFERENCE, needs_reference

XY = {"x": [1, 2, 3], "y": [1.5, 2.5, 4]}
ROWS = "1,1.5\n2,2.5\n3,4\n"
UNNAMED = {"Column 1": XY["x"], "Column 2": XY["y"]}

FORMS = {
    "sep line": ("sep=;\nx;y\n1;1,5\n2;2,5\n3;4\n", XY),
    "quoted decimal commas": ('x,y\n1,"1,5"\n2,"2,5"\n3,4\n', XY),
    "spaces and decimal commas": ("x y\n1 1,5\n2 2,5\n3 4\n", XY),
    "tabs mixed with spaces": ("x y\n1 \t1.5\n2  2.5\n 3\t4\n", XY),
    "markdown": ("```\n| x | y |\n|---|--:|\n| 1 | 1.5 |\n| 2 | 2.5 |\n| 3 | 4 |\n```\n", XY),
    "commented header": ("# made today\n# x y\n1 1.5\n2 2.5\n3 4\n", XY),
    "commented header over commas": ("# x y\n" + ROWS, XY),
    "remark below the header": ("x y\n# first run\n1 1.5\n2 2.5\n3 4\n", XY),
    "commented-out row": ("x,y\n1,1.5\n#7,99\n2,2.5 # odd\n3,4\n", XY),
    "settings touch the header": ("Gain,5\nPoints,3\nRate,100\nDelay,2\nWidth,7\nx,y\n" + ROWS, XY),
    "settings touch the data": ("Gain,5\nPoints,3\nRate,100\n" + ROWS, UNNAMED),
    "one setting touches the data": ("Points,3\n" + ROWS, {"Points": XY["x"], "3": XY["y"]}),
    "count above the data": ("3\n" + ROWS, UNNAMED),
    "numeric line above the data": ("0,2,0,1,0.1,500\n" + ROWS, UNNAMED),
    "title over no header": ("My first run\n" + ROWS, UNNAMED),
    "stray quote in the title": ('"5 inch disk\nx,y\n' + ROWS, XY),
    "group names": ("Input,Output\nx,y\n" + ROWS, XY),
    "rule below the header": ("x    y\n---  ---\n1    1.5\n2    2.5\n3    4\n", XY),
    "dashes for units": ("x,y\n-,-\n" + ROWS, XY),
    "whole lines in quotes": ('"x,y"\n"1,1.5"\n"2,2.5"\n"3,4"\n', XY),
    "long table of settings": ("Limit  1.5  2.5\n" * 12 + "\nx\ty\n" + ROWS.replace(",", "\t"), XY),
    "sizes above the data": ("3 2\n1.0 1.5\n2.0 2.5\n3.0 4.0\n", {"3": XY["x"], "2": XY["y"]}),
    "wider table below": (ROWS + "\n1,5,7\n2,6,8\n", UNNAMED),
    "plus-minus": ("x,y\n1,1.5 ± 0.1\n2,2.5+/-0.2\n3,4±1\n", {**XY, "± y": [0.1, 0.2, 1]}),
    "sections": ("$DATA:\n0 2\n5\n6\n7\n$ROI:\n0\n", {"Column 1": [5, 6, 7]}),
    "zero before the comma": ("x;y\n1;−0,672\n2;0,125 €\n", {"x": [1, 2], "y": [-0.672, 0.125]}),
    "total": ("x,y\n" + ROWS + "Total,8\n", XY),
    "labelled total": ("n,x,y\na,1,1.5\nb,2,2.5\nc,3,4\nTotal,6,8\n", XY),
    "statistics": ("x,y\n" + ROWS + "\nSlope,1.25\nR2,0.98\n", XY),
    "unlabelled total": ("x,y\n" + ROWS + ",\n,8\n", XY),
    "second table": ("x,y\n" + ROWS + "\nPeak,Area\n7,8\n9,10\n", XY),
    "smaller table first": ("Peak,Area\n7,8\n9,10\n\nx,y\n" + ROWS, XY),
    "message in the log": ("x,y\n1,1.5\npaused\n2,2.5\n3,4\n", XY),
    "repeated header": ("x,y\n1,1.5\nx,y\n2,2.5\n3,4\n", XY),
    "repeated header and units": ("x,y\ns,V\n1,1.5\n\nx,y\ns,V\n2,2.5\n3,4\n", XY),
    "line break in a cell": ('x,note,y\n1,"a\n7,8,9\nb",1.5\n2,c,2.5\n3,d,4\n', XY),
    "line break in a name": ('"x\n",y\n' + ROWS, XY),
    "semicolons in a label": ("x,y,note\n1,1.5,a;5\n2,2.5,b;6\n3,4,c;7\n", XY),
    "labels of several words": ("city x y\nNew York 1 1.5\nParis 2 2.5\nRio de Janeiro 3 4\n", XY),
    "labels with numbers": ("s\tx\ty\nrun 1 of 3\t1\t1.5\nrun 2 of 3\t2\t2.5\nrun 3 of 3\t3\t4\n", XY),
    "labels with a hash": ("id,x,y\n#1,1,1.5\n#2,2,2.5\n#3,3,4\n", XY),
    "row names": ("x,y\na,1,1.5\nb,2,2.5\nc,3,4\n", XY),
    "numbered row names": ('"x" "y"\n"1" 1 1.5\n"2" 2 2.5\n"3" 3 4\n', XY),
    "unnamed index": (",x,y\n0,1,1.5\n1,2,2.5\n2,3,4\n", XY),
    "units in the cells": ("x,y\n1 s,1.5 mV\n2 s,2.5 mV\n3 s,4 mV\n", XY),
    "money and percent": ("x;y\n1 %;1,50 €\n2 %;2,50 €\n3 %;4,00 €\n", XY),
    "fortran": ("x y\n0.1D+01 0.15d1\n2.0D0 0.2500+001\n3. 4.E0\n", XY),
    "settings in the units row": ("x,y,Start,Step,\nSequence,Volt,-6e-3,1e-5\n1,1.5,\n2,2.5,\n3,4,\n", XY),
    "a row below the units": ('"T","a"\n"x","y"\n"s","mV"\n"Smp","Avg"\n' + ROWS, XY),
    "trailing NULs": ("A title. " * 60 + "\nx,y\n" + ROWS + "\0\0\0\0", XY),
    "rows as series": ("x,1,2,3,4,5\ny,2,4,6,8,9\n", {"x": [1, 2, 3, 4, 5], "y": [2, 4, 6, 8, 9]}),
    "one row": ("x,y\n1,2", {"x": [1], "y": [2]}),
    "one column": ("y\n1\n2.5\n", {"y": [1, 2.5]}),
    "one column, comma": ("y\n1,5\n1,75\n2\n", {"y": [1.5, 1.75, 2]}),
    "one column, zero after comma": ("1,05\n2,5\n3,25\n", {"Column 1": [1.05, 2.5, 3.25]}),
    "one column with a word": ("y\n1\noverload\n2\n3\n", {"y": [1, nan, 2, 3]}),
    "one column of thousands": ('y\n"1,234.5"\n999\n', {"y": [1234.5, 999]}),
    "whole numbers": ("1,5\n2,7\n3,10\n", {"Column 1": [1, 2, 3], "Column 2": [5, 7, 10]}),
    "starts at 0, 1": ("0,1\n0.5,0.6\n1,0.37\n", {"Column 1": [0, 0.5, 1], "Column 2": [1, 0.6, 0.37]}),
    "starts at 0, 1, 2": (
        "0,1,2\n0.5,1.6,2.7\n1,2.5,3.3\n",
        {"Column 1": [0, 0.5, 1], "Column 2": [1, 1.6, 2.5], "Column 3": [2, 2.7, 3.3]},
    ),
    "starts at the count of rows": (
        "2,7\n2.25,1.5\n2.5,3.5\n",
        {"Column 1": [2, 2.25, 2.5], "Column 2": [7, 1.5, 3.5]},
    ),
    "columns named 0, 1": ("0,1\n0.0,0.6\n1.0,0.37\n", {"0": [0, 1], "1": [0.6, 0.37]}),
    "numeric names": ("t,400,500\n0,1,2\n1,3,4\n", {"t": [0, 1], "400": [1, 3], "500": [2, 4]}),
    "numeric names below a title": ("a,b,c\nt,4,5\n0,1,2\n1,3,4\n", {"t": [0, 1], "4": [1, 3], "5": [2, 4]}),
    "years as names": ("n,2019,2020\na,1.5,2.5\nb,3.5,4.5\n", {"2019": [1.5, 3.5], "2020": [2.5, 4.5]}),
    "quantities as names": ("t,5 mM,10 mM\n0,1,2\n1,3,4\n", {"t": [0, 1], "5 mM": [1, 3], "10 mM": [2, 4]}),
    "repeated names": ("y,y,y_2\n1,2,3\n", {"y": [1], "y_3": [2], "y_2": [3]}),
    "names with units, spaced": ("t (s) U (V)\n1 2\n3 4\n", {"t (s)": [1, 3], "U (V)": [2, 4]}),
    "gaps": ("x,y\n1,\n2,#N/A\n,3\n4,inf\n5,NaN\n", {"x": [1, 2, nan, 4, 5], "y": [nan, nan, 3, inf, nan]}),
    "word in the first row": ("x,y\nblank,0.1\n1,2\n2,3\n", {"x": [nan, 1, 2], "y": [0.1, 2, 3]}),
    "word in the last row": ("x,y\n1,2\n2,3\n3,high\n", {"x": [1, 2, 3], "y": [2, 3, nan]}),
    "mostly below the limit": (
        "x,y\n1,<1\n2,<1\n3,<1\n4,2\n5,3\n",
        {"x": [1, 2, 3, 4, 5], "y": [nan] * 3 + [2, 3]},
    ),
    "aligned with a gap": (
        "a  b  c\n1  2  3\n4     6\n7  8  9\n",
        {"a": [1, 4, 7], "b": [2, nan, 8], "c": [3, 6, 9]},
    ),
    "unaligned with a gap": (
        "a b c\n1 2 3\n4 6\n7 8 9\n",
        {"a": [1, nan, 7], "b": [2, nan, 8], "c": [3, nan, 9]},
    ),
    "thousands commas": ('x,y\n1,"1,234"\n2,"1,234,567"\n', {"x": [1, 2], "y": [1234, 1234567]}),
    "thousands points": ("x;y\n1,5;1.234\n2,5;12.000\n", {"x": [1.5, 2.5], "y": [1234, 12000]}),
    "thousands spaces": ("1,5 200,5\n2,5 300,5\n", {"Column 1": [1.5, 2.5], "Column 2": [200.5, 300.5]}),
    "three decimals": ("x;y\n1;1,234\n2;2,345\n", {"x": [1, 2], "y": [1.234, 2.345]}),
    "signs": ("y\tz\n−1\t(2.5)\n3-\t-$4\n1'000\t２\n", {"y": [-1, -3, 1000], "z": [-2.5, -4, 2]}),
    "powers of ten": ("x,y\n1,1.5×10^3\n2,2×10⁻²\n", {"x": [1, 2], "y": [1500, 0.02]}),
    "mixed units": ("x,y\n1,1 V\n2,5 mV\n3,2 V\n", {"x": [1, 2, 3], "y": [1, nan, 2]}),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, **settings)

    return read


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_its_numbers(read, form):
    text, expected = FORMS[form]
    table = read(text)
    np.testing.assert_equal({name: values.tolist() for name, values in table.columns.items()}, expected)
    assert list(table.columns) == list(expected)


@needs_reference
def test_instrument_files():
    for expected in json.loads((REFERENCE / "files" / "expected.json").read_text()):
        values = np.column_stack(list(read_table(REFERENCE / "files" / expected["file"]).columns.values()))
        assert values.shape == (expected["rows"], expected["columns"])
        assert (values[0].tolist(), values[-1].tolist()) == (expected["first"], expected["last"])


@pytest.mark.parametrize(
    ("text", "setting", "value", "y"),
    [
        ("x\ty\n1\t1,234\n2\t2,345\n", "decimal", ",", [1.234, 2.345]),
        ("x\ty\n1\t1,234\n2\t2,345\n", "decimal", ".", [1234, 2345]),
        ("x;y\n1;950\n2;1.200\n", "decimal", ",", [950, 1200]),
        (
            "x;y\n1;1.234\n2;2,5\n3;3.456\n4;4.567\n5;5.678\n",
            "decimal",
            ".",
            [1.234, nan, 3.456, 4.567, 5.678],
        ),
        ("y\n1,5\n2,5\n3,5\n", "decimal", ",", [1.5, 2.5, 3.5]),
        ("y,z\n01/02/2024,1\n01/03/2024,2\n", "day_first", True, [0, 29]),
        ("y,z\n01/02/2024,1\n01/03/2024,2\n", "day_first", False, [0, 1]),
    ],
)
def test_ambiguity_names_the_setting_that_resolves_it(read, text, setting, value, y):
    with pytest.raises(AmbiguousReading) as refusal:
        read(text)
    assert refusal.value.setting == setting
    np.testing.assert_equal(read(text, **{setting: value}).column("y").values, y)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("x,y\n", "No rows of numbers"),
        ("Dear reader,\nthere are 3 things to say.\nI have 2 more, and 1 last.\n", "numbers"),
        (np.random.default_rng(0).bytes(5000), "binary"),
        (np.linspace(0, 1, 500).tobytes(), "binary"),
        (b"PK\x03\x04" + b"x" * 100, "cut short"),
        ('{"x": [\n1,\n2\n]}', "JSON"),
        ("x,y,z\n1,2,3\n4,5,6\n7,8", "cut short"),
        ('x,y\n"1","2"\n"3","4"\n"5","6', "cut short"),
        ("x,y\n" + "1,2.50e-03\n" * 9 + "2,2.5", "cut short"),
        ("x,y\n1,999.5\n2,1,234.5\n3,4\n", "Line 3"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "Line 2"),
        ("x,y\n1,1,5\n2,2,5\n", "Line 2"),
        ("1," * 600_000 + "1", "limit"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_refusal_names_the_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "settings",
    [{"separator": "ab"}, {"decimal": "x"}, {"header_row": -1}, {"header_row": 99}, {"encoding": "hex"}],
)
def test_bad_settings_are_refused(read, settings):
    with pytest.raises(InputError):
        read("x,y\n" + ROWS, **settings)


def test_missing_file_folder_and_too_many_rows(read, tmp_path, monkeypatch):
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot read"):
            read_table(path)
    monkeypatch.setattr("fitscope.data.limits.MAX_ROWS", 3)
    with pytest.raises(InputError, match="limit is 3 rows"):
        read("x,y\n" + ROWS)


def test_header_row_chooses_among_tables(read):
    text = "a,b\n7,8\n9,10\n\nx,y\n" + ROWS
    assert read(text, header_row=1).columns["b"].tolist() == [8, 10]
    assert read("10,20\n" + ROWS, header_row=1).columns["20"].tolist() == XY["y"]
    assert read("x,y\n" + ROWS, header_row=0).names == list(UNNAMED)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("温度(℃)", "gbk"), ("Temp (°C)", "cp1252"), ("µ", "utf-8-sig"), ("Ω", "utf-16"), ("t", "utf-16-be")],
)
def test_encodings(read, name, encoding):
    assert read(f"{name},y\n{ROWS}".encode(encoding)).names == [name, "y"]


def test_notes_say_what_was_passed_over(read):
    assert read("x,y\n" + ROWS).notes == ()
    notes = " ".join(read("Title\nx,y\n1,2\n2,oops\n3,4\nTotal,6\n").notes)
    assert all(part in notes for part in ("'Title'", "'oops' on line 4", "'Total,6'"))


def test_numbers_are_never_taken_for_names_in_silence(read):
    assert "set the header row to 0" in read("1,2\n2.0,4.5\n3.0,6.5\n").notes[0]


def test_units_reach_the_titles(read):
    assert [c.title for c in read("t,U,n\n[s],mV,-\n1,2,3\n").fields] == ["t (s)", "U (mV)", "n"]
    assert read("x,y\n1,5%\n2,7%\n").column("y").title == "y (%)"


@pytest.mark.parametrize(
    ("cells", "values", "unit", "origin"),
    [
        (["2024-02-28", "2024-03-01"], [0, 2], "days", "2024-02-28"),
        (["31/01/2024", "01/02/2024"], [0, 1], "days", "2024-01-31"),
        (["1/31/24 11:30 PM", "2/1/24 12:30 AM"], [0, 60], "min", "2024-01-31 23:30:00"),
        (["01.02.2024 10:00:00", "01.02.2024 10:00:01,25"], [0, 1.25], "s", "2024-02-01 10:00:00"),
        (["5 Jan 2024", "Feb 5, 2024", "06-Feb-24"], [0, 31, 32], "days", "2024-01-05"),
        (["2024-03-31T01:00:00+01:00", "2024-03-31T08:00:00+02:00"], [0, 6], "h", "2024-03-31"),
        (["2024-01-01 00:00:00.000001", "2024-01-01 00:00:00.000003"], [1e-6, 3e-6], "s", "2024-01-01"),
        (["2024-01-01;23:00:00", "2024-01-02;01:00:00"], [0, 120], "min", "2024-01-01 23:00:00"),
        (["0:00:30", "0:10:00"], [0.5, 10], "min", None),
        (["00:01.5", "01:00.0"], [1.5, 60], "s", None),
        (["23:59:50", "00:00:10"], [86390, 86410], "s", None),
        (["1:30", "26:00"], [1.5, 26], "h", None),
    ],
)
def test_times_become_x_with_a_stated_scale(read, cells, values, unit, origin):
    header = "when;time;y\n" if ";" in cells[0] else "when;y\n"
    dataset = Dataset.choose(read(header + "".join(f"{cell};{i}\n" for i, cell in enumerate(cells))))
    column = dataset.column_of("x")
    assert (column.kind, column.unit) == (Kind.DATE if origin else Kind.DURATION, unit)
    assert column.values.tolist() == values
    assert (origin or "0:00:00") + "." in column.scale_note


def test_date_and_time_between_spaces(read):
    table = read("stamp level\n2024-01-01 10:00:00 1.5\n2024-01-01 10:00:30 2.5\n")
    assert [(c.name, c.values.tolist()) for c in table.fields] == [("stamp", [0, 30]), ("level", [1.5, 2.5])]
