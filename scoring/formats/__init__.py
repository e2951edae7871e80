"""Readers that turn each source into the call format.

They are imported on first use: much else needs only this package's `sheets` or `cells`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["BadRecord", "NotACallError", "read_call", "read_calls"]

if TYPE_CHECKING:
    from scoring.formats.file_records import BadRecord
    from scoring.formats.files import read_calls
    from scoring.formats.payload import NotACallError
    from scoring.formats.records import read_call
else:
    _HOMES = {
        "BadRecord": "file_records",
        "NotACallError": "payload",
        "read_call": "records",
        "read_calls": "files",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
