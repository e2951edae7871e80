"""Small scenarios and throw-away agents."""

import textwrap
from functools import cache

import yaml

from scoring.example import AGENTS, RUBRIC_FILE, SCENARIOS
from scoring.judges.base import Judge
from scoring.rubric import load_rubric
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.files import load_scenario
from scoring.scenarios.scenario import Scenario
from scoring.verdict import Verdict

RUBRIC = load_rubric(RUBRIC_FILE)
LOOKUP_HANDLER = """
def handle(tool, arguments, context):
    return context.crm.call(tool, arguments)
"""


def example(name, /, **changes):
    """One of the example's scenarios, with some keys replaced."""
    data = load_scenario(SCENARIOS / f"{name}.yaml").to_json()
    return Scenario.model_validate(data | changes)


@cache
def wren(version):
    return load_agent(AGENTS / f"{version}.yaml")


def write_agent(folder, **keys):
    folder.mkdir(exist_ok=True)
    path = folder / "agent.yaml"
    path.write_text(
        yaml.safe_dump({key: value for key, value in keys.items() if value is not None})
    )
    return path


def python_agent(folder, source, **keys):
    """An agent whose `respond` is in `source`, with handlers that pass calls to the fake CRM."""
    defaults = {"kind": "python", "respond": "bot:respond", "handlers": "bot:handle"}
    path = write_agent(folder, **defaults | keys)
    (folder / "bot.py").write_text(LOOKUP_HANDLER + textwrap.dedent(source))
    return load_agent(path)


class Deaf(Judge):
    """A judge that can make nothing of the words, for one reason."""

    def __init__(self, gap):
        self.gap = gap

    def version(self, rubric):
        return "deaf"

    def observe(self, call, rubric):
        gaps = {name: self.gap for name, item in rubric.criteria.items() if item.needs_judge}
        unreadable = "language" if self.gap == "language" else None
        return Verdict(not_scorable=unreadable, unchecked=tuple(gaps), gaps=gaps)
