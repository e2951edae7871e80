"""Request bodies."""

import io
import json
from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from qa.api.errors import TooLarge
from scoring.storable import TOO_DEEP, storable


def read_body(stream: IO[bytes] | None) -> bytes:
    limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    body = stream.read(limit + 1) if stream else b""
    if len(body) > limit:
        raise TooLarge(f"The limit for a request is {limit // 2**20} MB. Send it in parts.")
    return body


def posted_file(request: Request) -> io.BytesIO:
    """The body, or the one file of a form. Its reader tells the format from the content."""
    is_form = request.content_type.startswith("multipart/form-data")
    files = [file for _, sent in request.FILES.lists() for file in sent] if is_form else []
    if is_form and len(files) != 1:
        raise ParseError("Send one file in a form, or the file itself as the body.")
    file = io.BytesIO(read_body(files[0] if files else request.stream))
    # Under this name, broken JSON is reported as such and not as a table without its columns.
    file.name = "body.json" if "json" in request.content_type else "body"
    return file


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
