"""callqa's own address, for links. Behind a proxy, a request cannot say what it is."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest

DEFAULT = "http://127.0.0.1:8000"


def site_address(request: HttpRequest | None = None) -> str:
    """The public address. Failing that, the request's, or where `serve` last listened."""
    if settings.CALLQA_PUBLIC_URL:
        return str(settings.CALLQA_PUBLIC_URL)
    if request is not None:
        return f"{request.scheme}://{request.get_host()}"
    with suppress(FileNotFoundError):
        return _remembered().read_text() or DEFAULT
    return DEFAULT


def public_url(request: HttpRequest, path: str) -> str:
    return f"{site_address(request)}{path}"


def remember_address(address: str) -> None:
    """For commands and workers, which have no request. A full disk must not stop the server."""
    with suppress(OSError):
        _remembered().write_text(address)


def _remembered() -> Path:
    return Path(settings.CALLQA_DATA_DIR, "address")
