"""The user's own service. It posts to the API with a token, so it has no webhook."""

from typing import Any

from qa.ingest.models import Sender
from qa.ingest.providers import base
from scoring.evidence import read_evidence
from scoring.evidence.records import ID_KEYS


class Service(base.Reader):
    sender = Sender.SERVICE
    ids_at = ID_KEYS

    def read(self, data: dict[str, Any]) -> base.Content:
        return read_evidence(data)
