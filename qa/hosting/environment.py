"""Reads the environment for `qa.settings`, and names any value that cannot work."""

import os
import secrets
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

SECRET_KEY_FILE = "secret_key"


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    value = text(name, "0").lower()
    if value not in {"1", "true", "yes", "on", "0", "false", "no", "off"}:
        raise ImproperlyConfigured(f"{name} must be 1 or 0, not {value!r}.")
    return value in {"1", "true", "yes", "on"}


def seconds(name: str, default: int) -> int:
    if not (value := text(name, str(default))).isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number of seconds, not {value!r}.")
    return int(value)


def choice(name: str, *choices: str) -> str:
    """One of `choices`; the first is the default."""
    value = text(name, choices[0]).lower()
    if value not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return value


def url(name: str, *, schemes: set[str], example: str) -> SplitResult | None:
    if not (value := text(name)):
        return None
    with suppress(ValueError):
        parts = urlsplit(value)
        if parts.scheme in schemes and parts.port != 0:
            return parts
    # The value stays out of the message because it may hold a password.
    raise ImproperlyConfigured(
        f"{name} must look like {example}, with any special characters percent-encoded."
    )


def public_url() -> str:
    example = "https://qa.example.com"
    parts = url("CALLQA_PUBLIC_URL", schemes={"http", "https"}, example=example)
    if parts is None:
        return ""
    if not parts.hostname or parts.path.strip("/") or parts.query or parts.username:
        raise ImproperlyConfigured(f"CALLQA_PUBLIC_URL must be a host with no path, as {example}.")
    return f"{parts.scheme}://{parts.netloc.lower()}"


def oidc() -> dict[str, str]:
    """Empty when it is off."""
    names = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
    options = {name.lower(): text(f"CALLQA_OIDC_{name}") for name in names}
    if not any(options.values()):
        return {}
    if missing := [name for name in names if not options[name.lower()]]:
        raise ImproperlyConfigured(f"OpenID Connect also needs CALLQA_OIDC_{missing[0]}.")
    parts = url("CALLQA_OIDC_ISSUER", schemes={"http", "https"}, example="https://id.example.com")
    if parts and parts.scheme == "http" and parts.hostname not in {"localhost", "127.0.0.1", "::1"}:
        raise ImproperlyConfigured("CALLQA_OIDC_ISSUER must begin with https://.")
    return options | {"name": text("CALLQA_OIDC_NAME", "single sign-on")}


def data_dir(*, demo: bool) -> Path:
    folder = Path(text("CALLQA_DATA_DIR") or platformdirs.user_data_dir("callqa"))
    folder = folder.expanduser().resolve()
    return folder / "demo" if demo else folder


def external_database() -> dict[str, Any] | None:
    example = "postgresql://user:password@host:5432/callqa"
    if url("DATABASE_URL", schemes={"postgres", "postgresql"}, example=example) is None:
        return None
    database: dict[str, Any] = environ.Env.db_url_config(text("DATABASE_URL"))
    if not database.get("NAME"):
        raise ImproperlyConfigured(f"DATABASE_URL must name a database, as in {example}.")
    return database


def broker_url() -> str:
    url("CELERY_BROKER_URL", schemes={"redis", "rediss"}, example="redis://host:6379/0")
    return text("CELERY_BROKER_URL")


def email() -> dict[str, Any] | None:
    example = "smtp+tls://user:password@host:587"
    if url("CALLQA_EMAIL_URL", schemes={"smtp", "smtp+tls", "smtp+ssl"}, example=example) is None:
        return None
    server: dict[str, Any] = environ.Env.email_url_config(text("CALLQA_EMAIL_URL"))
    return server


def make_data_dir(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder} ({error.strerror}). "
            "Set CALLQA_DATA_DIR to a folder of your own."
        ) from error


def secret_key_source(folder: Path) -> str:
    """Where an operator finds the key that is in use."""
    if text("CALLQA_SECRET_KEY"):
        return "CALLQA_SECRET_KEY"
    stored_secret_key(folder)  # A new installation may not have needed one yet.
    return str(folder / SECRET_KEY_FILE)


def stored_secret_key(folder: Path) -> str:
    path = folder / SECRET_KEY_FILE
    if not path.exists():
        make_data_dir(folder)
        _store_unless_present(path, secrets.token_urlsafe(50))
    return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    """The key that gives way is kept beside it: backups made under that one still need it."""
    path = folder / SECRET_KEY_FILE
    if path.exists() and stored_secret_key(folder) != key:
        path.rename(path.with_name(f"{SECRET_KEY_FILE}.until-{datetime.now(UTC):%Y%m%d-%H%M%S}"))
    _store_unless_present(path, key)


def _store_unless_present(path: Path, key: str) -> None:
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(key)
        draft.flush()
        os.fsync(draft)
        # A link appears whole or not at all, so processes that start together agree.
        os.link(draft.name, path)
