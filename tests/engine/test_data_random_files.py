"""Tables written in random combinations of forms must read back as identical numbers."""

import numpy as np
import pytest

from fitscope.data import read_table, text
from fitscope.errors import Cancelled

PREAMBLES = (
    [],
    ["Decay of sample 7, second try", ""],
    ["# exported 2024-01-15", "# gain = 2.5"],
    ["Model{s}X200", "Points{s}40", "Date{s}2024-01-15", "Rate{s}100", ""],
    ["[Header]", "Version: 1.2.3", "17", "[Data]"],
)
FOOTERS = ([], ["", ""], ["End of data"], ["", "Mean{s}7"], ["# done"], ["{s}{s}"])
NAMES = ["time", "Signal", "温度", "T (°C)", "y"]


def spell(value, style, decimal, grouping):
    """A number in one style, and the value that this text stands for."""
    plain = {"short": f"{value:.6g}", "full": repr(value), "fixed": f"{value:.2f}"}.get(
        style, f"{value:+.5E}"
    )
    written = f"{value:,.2f}" if style == "fixed" else plain.replace("E", "D" if style == "fortran" else "E")
    return written.translate({ord("."): decimal, ord(","): grouping}), float(plain)


def random_file(seed, most_rows=30):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    separator, decimal = pick(",", ";", "\t", " ", "   ", "|"), pick(".", ",")
    spaced, quote_all = separator.isspace() and separator != "\t", rng.random() < 0.15
    grouping = pick("", "", {".": ",", ",": "."}[decimal], "'" if spaced else " ")
    shape = (rng.integers(most_rows // 6, most_rows), rng.integers(2, 6))
    expected = rng.normal(size=shape) * 10.0 ** rng.integers(-1, 6, shape[1])
    styles = [pick("short", "full", "fixed", "exponent", "fortran") for _ in range(shape[1])]
    signs = [pick("{}", "{}", "{}", "{}%", "${}") for _ in range(shape[1])]
    rows = []
    for i in range(shape[0]):
        row = []
        for j, (style, sign) in enumerate(zip(styles, signs, strict=True)):
            cell, expected[i, j] = spell(float(expected[i, j]), style, decimal, grouping)
            cell = sign.format(cell)
            if j and i > 1 and rng.random() < 0.04:
                cell, expected[i, j] = pick("NaN", "#N/A", "NA" if spaced else ""), np.nan
            row.append(cell)
        rows.append(row)
    encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252", "gbk")
    names = [pick(*NAMES).encode(encoding, "replace").decode(encoding) for _ in styles]
    head = pick([], [names], [names], [names, [pick("s", "mV", "(kg)") for _ in styles]])
    if rng.random() < 0.2:
        head, rows = [["label", *row] for row in head[:1]], [[pick("a", "b c"), *row] for row in rows]
    ending = pick("", "", separator)

    def line(row):
        cells = (f'"{c}"' if quote_all or separator[0] in c else c for c in row)
        return separator.join(cells) + ending

    body = [line(row) for row in rows]
    for _ in range(rng.integers(3)):
        body.insert(rng.integers(1, len(body)), pick("", "# checked"))
    lines = [*pick(*PREAMBLES), *map(line, head), *body, *pick(*FOOTERS)]
    newline = pick("\n", "\r\n", "\r")
    content = newline.join(lines).replace("{s}", separator) + pick("", newline)
    return content.encode(encoding), expected


def check(path, seed, **options):
    content, expected = random_file(seed, **options)
    path.write_bytes(content)
    found = np.column_stack(list(read_table(path).columns.values()))
    np.testing.assert_array_equal(found, expected, err_msg=f"seed {seed}")


def test_random_files_read_back_identically(tmp_path):
    for seed in range(200):
        check(tmp_path / "data.txt", seed)


def test_the_bulk_reader_gives_the_same_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BULK_FROM", 0)
    monkeypatch.setattr(text, "HEAD_CHARACTERS", 600)
    monkeypatch.setattr(text, "CHUNK_CHARACTERS", 800)
    for seed in range(1000, 1050):
        check(tmp_path / "data.txt", seed, most_rows=100)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_a_long_file_reports_progress_keeps_late_decimals_and_can_be_cancelled(tmp_path, separator):
    path = tmp_path / "long.csv"
    content = "x,y\n" + "".join(f"{i},{i % 7}\n" for i in range(300_000)) + "300000,1.5\nEnd\n"
    path.write_text(content.replace(",", separator))
    fractions = []
    table = read_table(path, progress=fractions.append)
    assert np.array_equal(table.columns["y"], [*np.arange(300_000) % 7, 1.5])
    assert len(fractions) > 3 and fractions == sorted(fractions)

    def cancel(fraction):
        raise Cancelled

    with pytest.raises(Cancelled):
        read_table(path, progress=cancel)


@pytest.mark.parametrize(
    "cell",
    ["ctrl", "two words", '"quoted"', '"two  words"', "3 Jan 2020", "Jan 3, 2020", "1:30:05 pm",
     "ok # a remark", "2020-01-03T10:00:00", "1/23/2020 9:05"],
)  # fmt: skip
def test_the_bulk_reader_keeps_words_between_spaces_together(tmp_path, monkeypatch, cell):
    path = tmp_path / "data.txt"
    cells = [cell.replace("0", str(i % 3)) for i in range(200)]
    path.write_text("x y z\n" + "".join(f"{i} {i % 7}.5 {each}\n" for i, each in enumerate(cells)))
    by_lines = read_table(path)
    monkeypatch.setattr(text, "BULK_FROM", 0)
    monkeypatch.setattr(text, "HEAD_CHARACTERS", 600)
    in_bulk = read_table(path)
    assert in_bulk.notes == by_lines.notes
    for ours, theirs in zip(in_bulk.fields, by_lines.fields, strict=True):
        assert (ours.name, ours.kind) == (theirs.name, theirs.kind)
        assert list(map(ours.text, range(200))) == list(map(theirs.text, range(200)))
