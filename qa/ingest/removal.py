"""Taking card numbers, security codes and national ids out of a delivery's stored body."""

import json
from io import BytesIO

from qa.ingest.files import delete_on_commit, save_durably
from qa.ingest.models import Delivery, Sender
from qa.ingest.providers import READERS
from qa.ingest.providers.base import Audio, Content
from scoring.call import Call
from scoring.errors import InputError
from scoring.privacy.removal import Remover


def remove_secrets(delivery: Delivery, content: Content | None) -> None:
    """`content` is what was read from it. A delivery that holds none stays byte for byte."""
    # Twilio's callbacks are forms, with nothing in them that was said.
    if isinstance(content, Audio) or delivery.sender == Sender.TWILIO:
        return
    try:
        body = delivery.content()
    except InputError:  # Its file is missing.
        return
    remover = Remover.of(content) if isinstance(content, Call) else Remover()
    if (cleaned := _without_secrets(body, delivery.sender, remover)) != body:
        _replace_body(delivery, cleaned)


def _without_secrets(body: bytes, sender: str, remover: Remover) -> bytes:
    try:
        data = READERS[sender].decode(body)
        remover.read(data)
        cleaned = remover.json(data) if remover else data
        return body if cleaned == data else json.dumps(cleaned).encode()
    except (InputError, RecursionError):
        text = body.decode(errors="surrogateescape")
        remover.hear([text])
        return remover.text(text).encode(errors="surrogateescape") if remover else body


def _replace_body(delivery: Delivery, body: bytes) -> None:
    """The digest stays, so that the sender's repeat is still known for one."""
    if delivery.file:
        delete_on_commit(delivery.file)
        save_durably(delivery.file, BytesIO(body))
    else:
        delivery.body = body
    delivery.size = len(body)
    if delivery.pk:
        row = Delivery.objects.filter(pk=delivery.pk)
        row.update(body=delivery.body, file=delivery.file.name or "", size=delivery.size)
