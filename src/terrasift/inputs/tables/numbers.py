"""Numbers as people type them, with either decimal mark and with thousands grouped."""

import pandas as pd

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
# 1,234 and 1.234 are each a fraction in some countries and a thousand times more in others.
EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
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
