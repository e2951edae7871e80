"""What passes between a server and a runner that has no access to its database."""

from typing import Annotated, Any

from pydantic import BaseModel, Field

from scoring.call import Name
from scoring.frozen import Strict
from scoring.gate.plan import Party, Slot
from scoring.gate.report import Report
from scoring.gate.thresholds import RuleName, Thresholds
from scoring.judges.base import Example
from scoring.judges.lessons import Lessons
from scoring.scenarios.run import Run
from scoring.scenarios.scenario import Variation
from scoring.storable import JsonObject, Text

MAX_RUNS_A_POST = 200


class AgentDescription(BaseModel):
    """An agent file as the runner read it. It has no path or code, so a server cannot run it."""

    name: Name
    kind: Text = Field(min_length=1, max_length=20)
    identity: str = Field(pattern=r"^[0-9a-f]{24}$")
    description: Text = ""
    revision: Text = ""
    model: Name | None = None
    prompt: Text = ""
    rules: Text = ""
    settings: JsonObject = {}


class GateRequest(Strict):
    candidate: AgentDescription
    baseline: AgentDescription | None = Field(default=None, description="By default, the server's.")
    pinned: AgentDescription | Annotated[int, Field(ge=1, lt=2**31)] | None = Field(
        default=None, description="An older version, or the number of its release."
    )
    hypothesis: Text = ""
    targets: tuple[Name, ...] = Field(default=(), max_length=100)
    variations: tuple[Variation, ...] = Field(default=(), max_length=20)
    rule: RuleName = "confirm"
    thresholds: Thresholds = Thresholds()
    records_only: bool = False


class JudgeSettings(BaseModel):
    kind: str
    model: str
    examples: tuple[Example, ...]
    lessons: Lessons | None = None
    mask: bool = False
    obstacle: str = Field(description="Why a gate cannot pass with this judge. Empty if it can.")


class Briefing(BaseModel):
    id: int
    plan: dict[str, Any] = Field(description="The scenarios, the rule and the versions compared.")
    agents: dict[Party, AgentDescription]
    rubric: str = Field(description="As YAML.")
    judge: JudgeSettings | None
    spending_limit_usd: float


class PostedRuns(Strict):
    runs: tuple[Run, ...] = Field(min_length=1, max_length=MAX_RUNS_A_POST)


class Evaluate(Strict):
    problem: Text = Field(
        default="", max_length=2_000, description="Why no more runs will come for now, if so."
    )


class Progress(BaseModel):
    wanted: list[Slot] = Field(description="Scenario, side and number of each run to make next.")
    report: Report | None = Field(description="The verdict, once no run is wanted.")
