"""The example company: its rubric, its agent in four versions, and its scenarios."""

import json
import shutil
from pathlib import Path

from scoring.errors import InputError

EXAMPLE = Path(__file__).parent
AGENTS = EXAMPLE / "agents"
SCENARIOS = EXAMPLE / "scenarios"
RUBRIC_FILE = EXAMPLE / "rubric.yaml"


def copy_example(destination: Path) -> list[Path]:
    """Copy the example, which then works on its own. Nothing that exists is overwritten."""
    from scoring.scenarios.files import scenario_schema

    sources = [RUBRIC_FILE, *sorted(AGENTS.rglob("*.*")), *sorted(SCENARIOS.iterdir())]
    copies = {
        destination / source.relative_to(EXAMPLE): source
        for source in sources
        if "__pycache__" not in source.parts
    }
    schema = destination / "scenario.schema.json"
    if taken := [path for path in (*copies, schema) if path.exists()]:
        raise InputError(f"{taken[0]} already exists, so nothing was copied. Choose a new folder.")
    try:
        for copy, source in copies.items():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        schema.write_text(json.dumps(scenario_schema(), indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write to {destination}: {error.strerror}") from error
    return [*copies, schema]
