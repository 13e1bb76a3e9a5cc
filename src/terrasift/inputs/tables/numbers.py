"""Numbers as people type them, with either decimal mark and with thousands grouped."""

import numpy as np
import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
# 1,234 and 1.234 are each a fraction in some countries and a thousand times more in others.
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
# The limits of floats, Surfer's blank, NetCDF's fill, and powers of ten that programs write.
EXTREME_FILLS = np.array([1.7976931348623157e308, 3.4028235e38, 1.70141e38, 9.96921e36, 1e38, 1e30])
ROUND_FILLS = (-9999, -99999, -32767, -32768, -(2**31), 1 - 2**31)
EXPONENT = r"(?:[eE][-+]?\d+)?"


def plain(text: pd.Series) -> pd.Series:
    """Cells without a typographer's minus, or the apostrophe that guards one in a spreadsheet."""
    return text.str.replace("\N{MINUS SIGN}", "-").str.removeprefix("'")


def decimal_marks(text: pd.Series) -> set[str]:
    """The marks that some cell can only be using for decimals."""
    sure = text[~text.str.fullmatch(EITHER_WAY)]
    return {mark for mark in ".," if sure.str.fullmatch(_written_with(mark, "")).any()}


def parse(text: pd.Series, mark: str) -> pd.Series:
    """Floats, and NaN for whatever is not a number written with this decimal mark."""
    if mark == ".":
        values = pd.to_numeric(text, errors="coerce").astype(float)
        if not (values.isna() & (text != "")).any():
            return values
    digits = text.str.replace(_grouping(mark), "", regex=True).str.replace(mark, ".", regex=False)
    valid = text.str.fullmatch(_written_with(mark, "?"))
    return pd.to_numeric(digits.where(valid, ""), errors="coerce").astype(float)


def resemble_numbers(text: pd.Series) -> bool:
    """Whether most filled cells are numbers, if perhaps mistyped or followed by a unit."""
    filled = text[~text.str.lower().isin(MISSING)]
    number = filled.str.fullmatch(r"[-+(]?[.,]?\d[^A-DF-Za-df-z]*(?: \S{1,4}|k?m)?")
    date_or_time = filled.str.match(r"\d+[-/.]\d\d?[-/.]\d|\d+:\d")
    return bool((number & ~date_or_time).mean() > 0.5)


def _grouping(mark: str) -> str:
    return "[ ',]" if mark == "." else "[ '.]"


def _written_with(mark: str, optional: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:{_grouping(mark)}\d{{3}})+)"
    return rf"[-+]?{whole}(?:[{mark}]\d*){optional}{EXPONENT}"


def no_data(values: np.ndarray) -> np.ndarray:
    """Which values are a GIS's marks for none. A round one counts only far from all the others."""
    marked = np.any([np.abs(np.abs(values) / fill - 1) < 1e-3 for fill in EXTREME_FILLS], axis=0)
    for fill in ROUND_FILLS:
        if not ((np.abs(values / fill - 1) < 0.1) & (values != fill)).any():
            marked |= values == fill
    return marked
