"""Recognising units of measurement, to tell a row of units from a row of names."""

import re

_PREFIXED = (
    "(?:[fpnuµμmcdhkMGT]?(?:m|s|g|l|L|A|V|W|J|N|K|F|H|T|C|S|M|Hz|Pa|bar|mol|eV|Ω|[Oo]hms?|Wh|Ah|Da|Gy|Sv|Bq))"
)
_WORDS = (
    "(?i:°\\s?[CFK]?|º[CF]|℃|%(?:RH|T)?|‰|Å|deg(?:rees?)?\\s?[CFK]?|m?rad|m?sec(?:ond)?s?|min(?:ute)?s?|h|hrs?|"
    "hours?|d|days?|weeks?|yrs?|years?|volts?|amp(?:ere)?s?|watts?|newtons?|met(?:er|re)s?|kelvin|celsius|"
    "pp[mbt]|rpm|psi|atm|torr|mmHg|dBm?|counts?|cps|m?a\\.?u\\.?|arb\\.?(?: units?)?|units?|OD|R[FL]U|lux|lx|"
    "ft|in|lbs?|mph|k?cal|USD|EUR|GBP|CHF|秒|分钟)"
)
_FACTOR = f"(?:{_WORDS}|{_PREFIXED})(?:\\^?-?\\d|[⁻¹²³]+)?"
UNIT = f"(?:1/)?{_FACTOR}(?:[/*·. ]{_FACTOR}){{0,4}}"
_BRACKETED = re.compile(r"\((.*)\)|\[(.*)\]")


def bare_unit(cell: str) -> str:
    """The unit without its brackets; empty for the dash that marks a pure number."""
    match = _BRACKETED.fullmatch(cell)
    unit = (match[1] or match[2] or "").strip() if match else cell
    return "" if unit in ("-", "1") else unit


def is_unit(cell: str) -> bool:
    if re.fullmatch(r"[A-Za-z]\d", cell):  # A1 is a well and T2 a sensor far more often than a power
        return False
    known = f"{UNIT}|[-$€£¥]|unitless|Sequence|TS|RN|(?i:[ymdhs]{{1,4}}(?:[-/:. ][ymdhs]{{1,4}})+)"
    return bool(_BRACKETED.fullmatch(cell) or re.fullmatch(known, cell))
