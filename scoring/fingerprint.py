"""Content hashes, which name versions and recognise what has been seen before."""

import hashlib
import json

from pydantic_core import to_jsonable_python


def fingerprint(*parts: object) -> str:
    """Hash models and JSON values. The order of an object's keys does not matter."""
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"), default=to_jsonable_python)
    return hashlib.sha256(text.encode()).hexdigest()[:24]
