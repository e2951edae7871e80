"""Agents read from a voice platform. A new platform is a module here, and an entry below."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from scoring.environment import key_and_address
from scoring.errors import InputError, explain, explained
from scoring.formats.sheets import decode_text
from scoring.scenarios.agents.imports.elevenlabs import ElevenLabs
from scoring.scenarios.agents.imports.imported_agent import ImportedAgent, Platform
from scoring.scenarios.agents.imports.retell import Retell
from scoring.scenarios.agents.imports.vapi import Vapi
from scoring.storable import storable

PLATFORMS: dict[str, Platform] = {
    each.name.lower(): each for each in (Retell(), Vapi(), ElevenLabs())
}
MAX_EXPORT_BYTES = 2 * 10**6
_MISFIT = "It is not as {} writes one: "


def read_export(data: bytes) -> ImportedAgent:
    if len(data) > MAX_EXPORT_BYTES:
        raise InputError(f"It is over {MAX_EXPORT_BYTES // 10**6} MB. Export one agent.")
    try:
        export = storable(json.loads(decode_text(data)))
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not JSON: {error}") from error
    if isinstance(export, list) and len(export) != 1:
        raise InputError(f"It lists {len(export)} items. Export one agent.")
    export = export[0] if isinstance(export, list) else export
    for platform in PLATFORMS.values():
        if isinstance(export, dict) and platform.marks & export.keys():
            with explained(_MISFIT.format(platform.name)):
                return platform.read(export)
    raise InputError("It is not the export of a Retell, Vapi or ElevenLabs agent.")


def fetch_agent(name: str, agent_id: str) -> ImportedAgent:
    platform = PLATFORMS[name]
    key, address = key_and_address(name.upper(), platform.address)
    if not key:
        raise InputError(f"Set {name.upper()}_API_KEY, or give an export file.")
    with explained(_MISFIT.format(platform.name)):
        return platform.read(platform.fetch(agent_id, key, address))
