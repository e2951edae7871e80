"""Range requests, without which a browser cannot seek in audio. Django has none."""

import re
from collections.abc import Iterator
from typing import IO

from django.http import FileResponse, HttpResponse, HttpResponseBase

_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")


def ranged_response(file: IO[bytes], size: int, content_type: str, asked: str) -> HttpResponseBase:
    """A malformed range, or several, get the whole file, as the standard allows."""
    span = _span(asked, size)
    if span is not None and not span:
        file.close()
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    file.seek(span.start if span else 0)
    response = FileResponse(file, content_type=content_type, headers={"Accept-Ranges": "bytes"})
    if span:
        response.status_code = 206
        response["Content-Range"] = f"bytes {span.start}-{span.stop - 1}/{size}"
        response["Content-Length"] = len(span)
        # An open-ended range stays a file, which the server sends without holding a thread.
        if span.stop < size:
            response.streaming_content = _blocks(file, len(span))
    return response


def _span(asked: str, size: int) -> range | None:
    first, last = found.groups() if (found := _RANGE.fullmatch(asked)) else ("", "")
    if not first:
        return range(max(size - int(last), 0), size) if last else None
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def _blocks(file: IO[bytes], length: int) -> Iterator[bytes]:
    while block := file.read(min(length, 2**16)):
        length -= len(block)
        yield block
