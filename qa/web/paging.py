"""Paging by the last row seen, which costs the same on the last page as on the first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core import signing
from django.db.models import Model, Q, QuerySet

M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Page(Generic[M]):
    """`before` and `after` are the parameters of the pages on either side, if there are any."""

    rows: list[M]
    before: str | None
    after: str | None
    cursor_was_bad: bool = False


def keyset_page(
    rows: QuerySet[M], ordering: str, parameters: Mapping[str, Any], size: int = 30
) -> Page[M]:
    """`ordering` names a field that is never null, as for `order_by`. The key breaks ties."""
    field = ordering.removeprefix("-")
    # A cursor holds the value itself. Looking it up by key would tell the score of a blind call.
    signer = signing.Signer(salt=f"page by {ordering}")
    backwards = bool(parameters.get("before"))
    given = parameters.get("before" if backwards else "after", "")
    try:
        cursor = signer.unsign_object(given)
    except signing.BadSignature:
        cursor, backwards = None, False

    sign, beyond = ("-", "lt") if ordering.startswith("-") != backwards else ("", "gt")
    rows = rows.order_by(f"{sign}{field}", f"{sign}pk")
    if cursor:
        value, pk = cursor
        past = Q(**{f"{field}__{beyond}": value}) | Q(**{f"pk__{beyond}": pk})
        rows = rows.filter(past, **{f"{field}__{beyond}e": value})
    found = list(rows[: size + 1])
    shown, has_more = found[:size], len(found) > size
    if backwards:
        shown.reverse()

    def cursor_at(index: int, has_neighbour: bool) -> str | None:
        if not shown or not has_neighbour:
            return None
        return signer.sign_object([str(getattr(shown[index], field)), shown[index].pk])

    return Page(
        rows=shown,
        before=cursor_at(0, has_more if backwards else bool(cursor)),
        after=cursor_at(-1, backwards or has_more),
        cursor_was_bad=bool(given) and not cursor,
    )
