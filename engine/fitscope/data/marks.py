"""Deciding whether the mark in 1,234 or 1.234 is a decimal mark or groups thousands."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fitscope.arrays import Array, Mask
from fitscope.data.cells import COMMA, MAYBE_COMMA, MAYBE_POINT, PLAIN, POINT, Codes
from fitscope.data.settings import AmbiguousReading


@dataclass(frozen=True)
class Marks:
    """What is known of a table's decimal mark."""

    given: str | None
    separator: str
    points: int
    commas: int
    """How many numbers in the whole table prove each mark."""

    def resolve(self, codes: Codes, values: Array, describe: Callable[[int], str]) -> list[str]:
        """Correct one column's values in place, and say what was assumed."""
        notes = []
        for mark, other, maybe, proof in ((".", ",", MAYBE_POINT, POINT), (",", ".", MAYBE_COMMA, COMMA)):
            if self.given == other:
                values[codes == proof] = np.nan
            doubtful = codes == maybe
            if not doubtful.any():
                continue
            is_decimal = self.given == mark if self.given else self._is_decimal(mark, codes, values, doubtful)
            example = describe(int(doubtful.argmax()))
            if is_decimal is None:
                raise AmbiguousReading(
                    f"In {example}, the {mark!r} could be a decimal mark or separate thousands. "
                    "Set the decimal mark.",
                    "decimal",
                )
            if not is_decimal:
                values[doubtful] = np.round(values[doubtful] * 1000)
                notes.append(f"In {example}, the {mark!r} was read as separating thousands.")
        return notes

    def _is_decimal(self, mark: str, codes: Codes, values: Array, doubtful: Mask) -> bool | None:
        """The column's own numbers decide, then the table's, then custom. None if nothing does."""
        same, other = (codes == code for code in ((POINT, COMMA) if mark == "." else (COMMA, POINT)))
        votes = int(same.sum()), int(other.sum())
        if not any(votes):
            votes = (self.points, self.commas) if mark == "." else (self.commas, self.points)
        if votes[0] > 3 * votes[1]:
            return True
        if votes[1]:
            # One mistyped cell must not multiply a whole column by 1000.
            convincing = 3 * votes[1] >= doubtful.sum() or (np.abs(values[other]) >= 1000).any()
            return False if convincing and not votes[0] else None
        if (codes == MAYBE_COMMA).any() and (codes == MAYBE_POINT).any():
            return None
        # 950 beside 1.200 suggests thousands, whatever the custom.
        beside_hundreds = (np.abs(values[codes == PLAIN]) >= 100).any() and np.abs(
            values[doubtful]
        ).min() < 10
        if mark == ".":
            return None if beside_hundreds and self.separator != "," else True
        if self.separator == ",":
            return False if beside_hundreds else None
        return True if self.separator == ";" and not beside_hundreds else None
