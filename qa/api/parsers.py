"""Request bodies."""

import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from qa.api.errors import TooLarge
from scoring.formats.records import TOO_DEEP
from scoring.storable import storable


def read_body(stream: IO[bytes] | None) -> bytes:
    limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = stream.read(limit + 1) if stream else b""
    if len(body) > limit:
        raise TooLarge(f"The limit for a request is {limit // 2**20} MB. Send it in parts.")
    return body


class JsonParser(BaseParser):
    """JSON of a bounded size and depth, holding nothing that PostgreSQL would refuse."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        try:
            return storable(json.loads(read_body(stream)))
        except RecursionError:
            raise ParseError(f"The body is {TOO_DEEP}.") from None
        except ValueError as error:
            raise ParseError(f"The body is not usable JSON: {error}.") from None
