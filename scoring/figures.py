"""Figures as people read them, in sentences and plain-text tables."""

from collections.abc import Iterable, Sequence


def percent(share: float | None) -> str:
    """One decimal at most, and never rounded to a 0% or 100% that it is not."""
    if share is None:
        return "undefined"
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{round(share * 100, 1):g}%"


def clock(elapsed_s: float | None) -> str:
    return "" if elapsed_s is None else "{}:{:02}".format(*divmod(int(elapsed_s), 60))


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def text_table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], *, markdown: bool = False
) -> str:
    """The first and last columns are words, and those between are figures."""
    from tabulate import tabulate

    body = list(rows)
    return tabulate(
        body,
        headings,
        tablefmt="pipe" if markdown else "simple",
        disable_numparse=True,
        colalign=["left", *["right"] * (len(headings) - 2), "left"] if body else None,
    )
