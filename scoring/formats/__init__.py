"""Readers that turn each source into the call format."""

from scoring.formats.file_records import BadRecord
from scoring.formats.files import read_calls
from scoring.formats.payload import NotACallError
from scoring.formats.records import read_call

__all__ = ["BadRecord", "NotACallError", "read_call", "read_calls"]
