import pytest

import fitscope

WESTERN = [
    "Größe;Länge",
    "t;Größe",
    "Temp (°C);Länge (µm)",
    "Durée;Température",
    "Año;Población",
    "Straße;Maß",
]
CHINESE = ["时间;温度", "浓度;吸光度", "x;位移", "t;速度", "温度/℃;电阻/Ω"]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [(header, "cp1252") for header in WESTERN]
    + [(header, "gbk") for header in CHINESE]
    + [(header, code) for header in (WESTERN[0], CHINESE[0]) for code in ("utf-8", "utf-8-sig", "utf-16")],
)
def test_a_short_header_keeps_its_letters(tmp_path, header, encoding):
    rows = "".join(f"{i};{3 * i},5\r\n" for i in range(40))
    (tmp_path / "table.csv").write_bytes(f"{header}\r\n{rows}".encode(encoding))
    assert fitscope.read_table(tmp_path / "table.csv").names == header.split(";")
