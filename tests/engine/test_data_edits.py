"""Roles, left-out rows and edits."""

from math import nan

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from fitscope.data import Dataset, ImportSettings, Kind, Table, edits
from fitscope.data.text import read_text
from fitscope.errors import InputError


def dataset(text="t,n,who\n3,9,c\n1,4,A\n2,,b\n", **roles):
    return Dataset.choose(read_text(text), **roles)


@pytest.mark.parametrize(
    ("header", "asked", "roles"),
    [
        ("a,b,c", {}, ("a", "b")),
        ("y,x,c", {}, ("x", "y")),
        ("a,b,c", {"y": "a"}, ("b", "a")),
        ("a,b,c", {"x": 3}, ("c", "a")),
        ("a,b,c", {"sigma": "2"}, ("a", "c")),
        ("t,1,2", {"y": "1"}, ("t", "1")),
        ("x1,x2,y", {"predictors": {"x1", "x2"}}, ("x1", "y")),
        ("t,u,v", {"predictors": {"t"}}, ("t", "u")),
        ("Time (s),u,v", {"y": "time"}, ("u", "Time (s)")),
    ],
)
def test_default_roles(header, asked, roles):
    chosen = dataset(f"{header}\n1.5,2.5,3.5\n", **asked)
    assert (chosen.x, chosen.y) == roles
    assert (chosen.sigma is None) == ("sigma" not in asked)


def test_one_column_stands_against_the_row_number():
    chosen = dataset("v\n5\n7\n")
    assert (chosen.x_title, chosen.x_values.tolist(), chosen.y) == ("Row number", [1, 2], "v")


def test_unknown_and_text_columns_are_refused_as_roles():
    with pytest.raises(InputError, match="1 't', 2 'n'"):
        dataset(y="m")
    with pytest.raises(InputError, match="holds text"):
        dataset(y="who")


def test_every_unused_row_is_excluded_or_explained():
    data = edits.exclude(dataset("x,y\n1,\n,2\n3,3\n4,\n5,5\n"), np.array([3, 4]))
    assert data.usable().tolist() == [False, False, True, False, False]
    assert [(text, rows.tolist()) for text, rows in data.left_out()] == [
        ("1 row left out: no number in y", [0]),
        ("1 row left out: no number in x", [1]),
    ]


def test_equality_is_by_value_and_arrays_cannot_be_changed():
    assert dataset() == dataset() != edits.exclude(dataset(), np.array([0]))
    with pytest.raises(ValueError, match="read-only"):
        dataset().x_values[0] = 1


def test_exclusions_follow_their_rows():
    data = edits.exclude(dataset(), np.array([0]))
    assert edits.sort_rows(data, "who").x_values.tolist() == [1, 2, 3]
    assert edits.sort_rows(data, "n", descending=True).x_values.tolist() == [3, 1, 2]
    assert edits.sort_rows(data, "t").excluded.tolist() == [False, False, True]
    assert edits.insert_rows(data, 0).excluded.tolist() == [False, True, False, False]
    assert edits.delete_rows(data, np.array([1])).excluded.tolist() == [True, False]


def test_typing_grows_the_table_and_gives_empty_columns_a_kind():
    data = edits.set_cells(edits.blank(), 0, 0, [["2024-01-01", "1,5", "a"], ["2024-01-03", "2", "b"]])
    data = edits.set_cells(data, 3, 0, [["2024-01-10"]])
    assert [column.kind for column in data.table.fields] == [Kind.DATE, Kind.NUMBER, Kind.TEXT]
    assert_array_equal(data.x_values, [0, 2, nan, 9])
    assert_array_equal(data.y_values, [1.5, 2, nan, nan])


def test_typing_refuses_what_is_no_number_and_follows_local_habits():
    for data in (dataset(), edits.blank()):
        with pytest.raises(InputError, match="'many' is not a number"):
            edits.set_cells(data, 0, 1, [["many"]])
    assert edits.set_cells(dataset(), 0, 1, [["1,234"]], ImportSettings(decimal=",")).y_values[0] == 1.234
    assert np.isnan(edits.set_cells(dataset(), 0, 1, [[""]]).y_values[0])


def test_an_edit_shares_the_other_columns():
    data = dataset()
    assert edits.set_cells(data, 0, 1, [["5"]]).x_values is data.x_values


def test_a_computed_column_follows_edits_and_renaming_and_survives_its_source():
    data = edits.add_column(dataset(), "root", "sqrt(y)")
    assert_array_equal(data.table.columns["root"], [3, 2, nan])
    data = edits.set_cells(edits.rename_column(data, "n", "Counts (1/s)"), 2, 1, [["25"]])
    assert (data.y, data.table.columns["root"].tolist()) == ("Counts (1/s)", [3, 2, 5])
    data = edits.delete_column(data, data.y)
    assert (data.y, data.table.column("root").formula) == (None, "")
    assert data.table.columns["root"].tolist() == [3, 2, 5]
    with pytest.raises(InputError, match="no column 'q'"):
        edits.add_column(data, formula="1/q")


def test_giving_y_the_x_column_swaps_them():
    swapped = edits.with_role(dataset(), "y", "t")
    assert (swapped.x, swapped.y) == ("n", "t")


def test_reloading_keeps_roles_formulas_and_excluded_points():
    data = edits.with_role(edits.add_column(dataset("t,n\n1,4\n2,9\n"), "s", "sqrt(n)"), "sigma", "s")
    data = edits.exclude(data, np.array([1]))
    fresh = edits.reloaded(data, Table.from_columns({"n": [1, 4, 9], "t": [0, 1, 2]}))
    assert (fresh.x, fresh.y, fresh.sigma_values.tolist()) == ("t", "n", [1, 2, 3])
    assert fresh.excluded.tolist() == [False, False, True]
