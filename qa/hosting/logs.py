"""Log lines that can be shipped anywhere, because they hold nothing that a caller said."""

import json
import logging
import re
import traceback
from collections.abc import Mapping
from datetime import UTC, datetime
from http import HTTPStatus

from django.core.exceptions import ImproperlyConfigured
from psycopg import OperationalError

# Errors about the machine or the code. Any other may quote the value that caused it.
_IMPERSONAL = (ImportError, ImproperlyConfigured, NameError, OperationalError, OSError)
_PHONE_OR_EMAIL = re.compile(r"\+\d{7,15}|[\w.+-]{1,64}@[\w-]+\.[\w.-]+")


class PrivateFormatter(logging.Formatter):
    """Keeps an error's type and traceback and, unless `reveal` is set, drops its message."""

    def __init__(self, *, as_json: bool, reveal: bool = False) -> None:
        super().__init__()
        self.as_json, self.reveal = as_json, reveal

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage() if self.reveal else self._message(record),
        }
        # Django attaches a traceback to every refusal, though nothing went wrong.
        is_refusal = getattr(record, "status_code", None) == HTTPStatus.FORBIDDEN
        if record.exc_info and record.exc_info[1] and not is_refusal:
            entry["traceback"] = self._traceback(record.exc_info[1])
        if self.as_json:
            return json.dumps(entry)
        line = "{time} {level} {logger}: {message}".format_map(entry)
        return f"{line}\n{entry['traceback']}" if "traceback" in entry else line

    def _message(self, record: logging.LogRecord) -> str:
        message = str(self._described(record.msg))
        if isinstance(record.args, Mapping):
            # Celery passes a failed task's error as text, under this name.
            message %= {**record.args, "exc": "(message withheld)"}
        elif record.args:
            message %= tuple(map(self._described, record.args))
        return _PHONE_OR_EMAIL.sub("(withheld)", message)

    def _described(self, value: object) -> object:
        if not isinstance(value, BaseException):
            return value
        name = type(value).__name__
        return f"{name}: {value}" if self.reveal or isinstance(value, _IMPERSONAL) else name

    def _traceback(self, error: BaseException) -> str:
        chain = [error]
        while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
            chain.append(cause)
        return "\nwhich led to\n".join(
            f"{''.join(traceback.format_tb(link.__traceback__))}{self._described(link)}"
            for link in reversed(chain)
        )
