"""Which source a decoded JSON record came from."""

from typing import Any

from pydantic import ValidationError

from scoring.call import Call
from scoring.errors import InputError, explain
from scoring.formats import chat, elevenlabs, native, retell, taubench, vapi
from scoring.storable import MAX_DEPTH

TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep, which is the limit"
_LIST_KEYS = ("calls", "conversations", "results", "records", "data", "items")


def read_call(data: object) -> Call:
    """Read one record of any supported format. Raises InputError with the cause."""
    try:
        return _read(data)
    except ValidationError as error:
        raise InputError(explain(error)) from error
    except RecursionError:
        raise InputError(TOO_DEEP) from None


def records_in(document: object) -> list[Any] | None:
    """The records of a document that holds several, or None if it is itself one."""
    if isinstance(document, list):
        return None if _is_conversation(document) else document
    if not isinstance(document, dict) or "turns" in document or "messages" in document:
        return None
    if isinstance(document.get("simulations"), list):
        return taubench.simulations_in(document)
    lists = (document.get(key) for key in _LIST_KEYS)
    return next((x for x in lists if isinstance(x, list) and not _is_conversation(x)), None)


def _is_conversation(entries: list[Any]) -> bool:
    return any(map(chat.is_message, entries[:3]))


def _read(data: object) -> Call:
    if isinstance(data, list) and _is_conversation(data):
        return chat.read({}, data)
    if not isinstance(data, dict):
        raise InputError('expected a call such as {"id": "c-1", "turns": [...]}')
    for source in (elevenlabs, retell, vapi, taubench):
        if source.recognises(data):
            call: Call = source.read(data)
            return call
    if "turns" not in data and (messages := chat.messages_in(data)):
        return chat.read(data, messages)
    if "turns" not in data and (chat.is_message(data) or "speaker" in data):
        raise InputError(
            'this is one turn, not a call. Put each call\'s turns in a list under "turns", '
            "or save the rows as CSV"
        )
    return native.read(data)
