"""The data files that an agent reads, found without running it.

A folder also holds reports, notes and other versions of the agent, which must not make it a new
one. So a file counts if it lies in a Python package, or if the code or the settings name it.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scoring.errors import InputError
from scoring.llm import PROVIDERS
from scoring.scenarios.agents.code import walk
from scoring.scenarios.agents.spec import AgentSpec
from scoring.scenarios.document import read_text
from scoring.typed_yaml import parse_mapping
from scoring.values import leaves

_NOT_DATA = {".py", ".pyc", ".log", ".tmp", ".lock", ".pid"}
_QUOTED = re.compile(r"""(?=["']([\w./*{} -]{1,200})["'])""")
_AGENT_FILE = re.compile(rf"(?m)^kind:\s*(python|http|elevenlabs|livekit|{'|'.join(PROVIDERS)})\b")
_BLANK = re.compile(r"\{[^{}]*\}|\*+")


def data_files(folder: Path, spec: AgentSpec) -> list[Path]:
    """`folder` holds the agent file."""
    root = (folder / spec.path).resolve()
    settings = {value for _, value in leaves(spec.settings) if isinstance(value, str)}
    found = set(_existing(settings, folder, root))
    if spec.functions:
        found |= _of_code(root, list(walk(root)), settings)
    written = {file.resolve() for name in spec.outputs for file in _expand(folder, name)}
    return sorted(
        file for file in found if file.suffix not in _NOT_DATA and file.resolve() not in written
    )


def _of_code(root: Path, files: list[Path], names: set[str]) -> set[Path]:
    found: set[Path] = set()
    for source in (file for file in files if file.suffix == ".py"):
        quoted = set(_QUOTED.findall(source.read_text(errors="replace")))
        found.update(_existing(quoted, source.parent, root))
        names = names | quoted
    ends = {Path(name).name for name in names}
    # Such as "*.json" or f"{day}.csv". Without an extension, nearly any f-string would match.
    patterns = {_BLANK.sub("*", end) for end in ends if _BLANK.search(end)}
    patterns = {pattern for pattern in patterns if re.search(r"\.\w+$", pattern)}
    packages = {file.parent for file in files if file.name == "__init__.py"} - {root}
    likely = {
        file
        for file in files
        if not packages.isdisjoint(file.parents)
        or not ends.isdisjoint(file.relative_to(root).parts[:-1])
        or any(map(file.match, patterns))
    }
    named = {file for file in files if file.name in ends}
    return found | named | (likely - set(_of_agent_files(files)) if likely else likely)


def _existing(names: Iterable[str], *folders: Path) -> Iterator[Path]:
    for name in names:
        for folder in folders:
            with suppress(OSError, ValueError):  # Most text is no path at all.
                if Path(name).suffix and not Path(name).is_absolute() and (folder / name).is_file():
                    yield folder / name


def _expand(folder: Path, name: str) -> Iterator[Path]:
    path = folder / name
    return walk(path) if path.is_dir() else path.parent.glob(path.name)


def _of_agent_files(files: list[Path]) -> Iterator[Path]:
    """Agent files with their prompts and rules, each of which belongs to one version only."""
    for file in (file for file in files if file.suffix in (".yaml", ".yml")):
        with suppress(InputError):
            text = read_text(file)
            if _AGENT_FILE.search(text):
                keys = parse_mapping(text)
                yield file
                yield from (
                    file.parent / str(keys[key]) for key in ("prompt", "rules") if key in keys
                )
