"""Reading an agent file. It runs none of the code that the file names."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from scoring.errors import InputError, printable
from scoring.fingerprint import fingerprint
from scoring.llm import PROVIDERS, Connections
from scoring.scenarios.agents.code import digest, python_digest
from scoring.scenarios.agents.data_files import data_files
from scoring.scenarios.agents.elevenlabs.spec import ElevenLabsSpec
from scoring.scenarios.agents.livekit.spec import LiveKitSpec
from scoring.scenarios.agents.model import ModelSpec
from scoring.scenarios.agents.own_code import HttpSpec, PythonSpec
from scoring.scenarios.agents.spec import AgentFile, AgentSpec, expand, is_address
from scoring.scenarios.document import read_text, validate
from scoring.typed_yaml import parse_mapping

KINDS: dict[str, type[AgentSpec]] = {
    "python": PythonSpec,
    "http": HttpSpec,
    **dict.fromkeys(PROVIDERS, ModelSpec),
    "elevenlabs": ElevenLabsSpec,
    "livekit": LiveKitSpec,
}

# Renaming or moving an agent must not shed the verdicts that it has earned.
_NOT_IDENTITY = {"name", "description", "prompt", "rules", "path", "code", "outputs", "revision"}
_DEFINABLE = {"kind", "name", "description", "model", "greeting", "settings", "tools"}


def load_agent(path: Path | str, connections: Connections | None = None) -> AgentFile:
    try:
        return _load(Path(path).resolve(), connections or {})
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def defined_agent(keys: Mapping[str, Any], prompt: str, connections: Connections) -> AgentFile:
    """A model agent with no file. Its keys may come from anyone, so none names code or a place."""
    if others := sorted(keys.keys() - _DEFINABLE):
        raise InputError(f"Only an agent file on the server may give {printable(others[0])}.")
    if keys.get("kind") not in list(PROVIDERS):
        raise InputError(f"kind: give one of {', '.join(PROVIDERS)}")
    spec = validate(ModelSpec, {**keys, "prompt": ""})
    name = spec.name or spec.model
    return AgentFile(
        path=Path(name),
        spec=spec,
        name=name,
        identity=_identity(spec, prompt, "", ""),
        prompt=prompt,
        connections=connections,
        definition=spec.model_dump(mode="json", include=_DEFINABLE, exclude_defaults=True),
    )


def with_text(agent: AgentFile, *, prompt: str, rules: str) -> AgentFile:
    """The same code and settings, with this prompt and these rules in place of its files'."""
    identity = _identity(agent.spec, prompt, rules, agent.revision)
    return replace(agent, prompt=prompt, rules=rules, identity=identity)


def _identity(spec: AgentSpec, prompt: str, rules: str, revision: str) -> str:
    settings = spec.model_dump(mode="json", exclude=_NOT_IDENTITY, exclude_defaults=True)
    return fingerprint(settings, prompt, rules, revision)


def _load(path: Path, connections: Connections) -> AgentFile:
    keys = parse_mapping(read_text(path))
    kind = KINDS.get(str(keys.get("kind")))
    if kind is None:
        raise InputError(f"kind: give one of {', '.join(KINDS)}")
    spec, folder = validate(kind, keys), path.parent
    if any(map(is_address, spec.routes)) and not (spec.revision or spec.code):
        raise InputError(
            "give `revision` (such as ${GITHUB_SHA}) or `code` (the service's source folders), "
            "so that changed code is never taken for the same agent"
        )
    prompt = read_text(folder / spec.prompt) if spec.prompt else ""
    rules = read_text(folder / spec.rules) if spec.rules else ""
    root = (folder / spec.path).resolve()
    python = python_digest(root, spec.functions) if spec.functions else ""
    listed = digest(folder / name for name in spec.code) if spec.code else ""
    data, hosted = _data_digest(folder, spec), spec.hosted_digest(connections)
    # Left out when empty, so that an agent with neither keeps its stored verdicts.
    parts = [python, listed, *filter(None, [data, hosted])]
    hashed = fingerprint(*parts)[:12] if any(parts) else ""
    revision = "+".join(filter(None, [expand(spec.revision or ""), hashed]))
    return AgentFile(
        path=path,
        spec=spec,
        name=spec.name or path.stem,
        identity=_identity(spec, prompt, rules, revision),
        revision=revision,
        prompt=prompt,
        rules=rules,
        python_digest=python,
        data_digest=data,
        hosted_digest=hosted,
        connections=connections,
    )


def _data_digest(folder: Path, spec: AgentSpec) -> str:
    root = (folder / spec.path).resolve()
    files = {os.path.relpath(file, root): file for file in data_files(folder, spec)}
    return fingerprint({name: digest([file]) for name, file in files.items()}) if files else ""
