"""Marks are exact until they are shown."""

from decimal import Decimal
from fractions import Fraction


def round_mark(mark: Fraction, out_of: Fraction | None = None) -> Decimal:
    """The mark rounded half up, to two places. Given `out_of`, less than full marks never rounds to full."""
    hundredths = _hundredths(mark)
    if out_of is not None and mark < out_of:
        hundredths = max(0, min(hundredths, _hundredths(out_of) - 1))
    return Decimal(hundredths) / 100


def show_mark(mark: Fraction, out_of: Fraction | None = None) -> str:
    """The rounded mark as text: 3, 2.5 or 0.33."""
    return f"{round_mark(mark, out_of):f}"


def _hundredths(mark: Fraction) -> int:
    size = (200 * abs(mark.numerator) + mark.denominator) // (2 * mark.denominator)
    return -size if mark.numerator < 0 else size
