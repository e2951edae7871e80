"""The columns of a table that callqa has no use for, such as a clinic or a campaign."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import islice

from scoring.call import MAX_NAME_LENGTH, Call
from scoring.formats import cells
from scoring.formats.briefing import direction_of, language_of
from scoring.formats.payload import present
from scoring.formats.speakers import GUESSED, LABELS
from scoring.formats.tables import Row
from scoring.storable import storable

MOST_COLUMNS = 50
# callqa acts on these keys of a call's metadata, so a column may not set them.
_RESERVED = {
    *("source", "file", "agent_channel", "error", "source_end_reason", GUESSED, LABELS),
    *("constructed", "planted_from", "final_state"),
}


def with_own_columns(call: Call, rows: Sequence[Row], known: frozenset[str]) -> Call:
    """Each that says one short thing of the call. This comes after any id is made from content."""
    said = ((name, _value(rows, name)) for name in _others(rows[0].table.columns, known))
    own = dict(islice(((name, value) for name, value in said if value), MOST_COLUMNS))
    if not own:
        return call
    language, direction = language_of(own.pop("language", "")), own.pop("direction", "")
    named = {f"{name}_column" if name in _RESERVED else name: value for name, value in own.items()}
    changes = present(
        language=call.language or language,
        direction=call.direction or direction_of(direction),
        metadata=storable(named) | call.metadata,
    )
    return call.model_copy(update=changes)


@lru_cache(maxsize=8)
def _others(columns: tuple[str, ...], known: Collection[str]) -> list[str]:
    taken = set(map(cells.squeeze, known))
    return [
        name
        for name in columns
        if cells.squeeze(name) not in taken
        and len(name) <= MAX_NAME_LENGTH
        and not name.startswith("unnamed_")  # A data frame's row numbers.
    ]


def _value(rows: Sequence[Row], column: str) -> str:
    """A column that changes from turn to turn says nothing of the call."""
    values = {text for row in rows if (text := row.text(column)).casefold() not in cells.NOTHING}
    return values.pop() if len(values) == 1 and len(min(values)) <= MAX_NAME_LENGTH else ""
