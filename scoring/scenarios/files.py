"""Scenario files and folders."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from scoring.errors import InputError
from scoring.scenarios.document import read_text, validate
from scoring.scenarios.scenario import Scenario
from scoring.typed_yaml import dump_mapping, parse_mapping

SUFFIXES = (".yaml", ".yml")
RUBRIC_NAME = "rubric.yaml"


def parse_scenario(text: str) -> Scenario:
    return validate(Scenario, parse_mapping(text))


def dump_scenario(scenario: Scenario) -> str:
    """YAML that `parse_scenario` reads back to an equal scenario."""
    sections = re.compile(r"^(?=(clock|world|crm|tools|faults|request|conversation|expect):)", re.M)
    return sections.sub("\n", dump_mapping(scenario.to_json()))


def edit_text(text: str, edited: Scenario) -> str:
    """The scenario file `text`, changed to say `edited`. Its comments and layout stay."""
    from scoring.yaml_edits import edit_yaml  # Slow to import, and seldom needed.

    before = parse_scenario(text)
    if edited.to_json() == before.to_json():
        return text
    return edit_yaml(text, edited.to_json(), before=before.to_json())


def load_scenario(path: Path | str) -> Scenario:
    """Only here may a scenario name a Python function. Reading it runs none."""
    try:
        return validate(Scenario, parse_mapping(read_text(Path(path))), folder=Path(path).parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def load_scenarios(*paths: Path | str) -> list[Scenario]:
    """Read files and folders. Every bad file is reported at once; finding none is an error."""
    if scenarios := scenarios_by_path(*paths):
        return list(scenarios.values())
    raise InputError(f"No scenario files (*.yaml) in {', '.join(map(str, paths))}")


def scenarios_by_path(*paths: Path | str) -> dict[Path, Scenario]:
    scenarios, problems = {}, []
    homes: dict[str, Path] = {}
    for path in {path.resolve(): path for path in _scenario_files(paths)}.values():
        try:
            scenario = load_scenario(path)
        except InputError as error:
            problems.append(str(error))
            continue
        if (home := homes.setdefault(scenario.name, path)) != path:
            problems.append(f"{path}: name: {scenario.name} is also the name in {home}")
        scenarios[path] = scenario
    if problems:
        raise InputError("\n".join(problems))
    return scenarios


def rubric_beside(path: Path) -> Path | None:
    """The rubric.yaml next to a scenario folder, as `copy_example` lays them out."""
    folder = path.resolve() if path.is_dir() else path.resolve().parent
    return next(
        filter(Path.is_file, (up / RUBRIC_NAME for up in (folder, *folder.parents[:2]))), None
    )


def scenario_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file, for editors."""
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema"
    } | Scenario.model_json_schema()


def _scenario_files(paths: Iterable[Path | str]) -> Iterator[Path]:
    for path in map(Path, paths):
        if not path.is_dir():
            yield path
            continue
        for file in sorted(path.rglob("*")):
            hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file.suffix.lower() in SUFFIXES and not hidden and file.name != RUBRIC_NAME:
                yield file
