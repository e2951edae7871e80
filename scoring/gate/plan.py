"""What one gate run compares. A runner needs nothing else, wherever it is."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from scoring.fingerprint import fingerprint
from scoring.frozen import Frozen
from scoring.gate.thresholds import RuleName, Thresholds
from scoring.scenarios.run import Run
from scoring.scenarios.scenario import Scenario

Party = Literal["baseline", "candidate", "pinned"]


class Slot(NamedTuple):
    """A run's place in the plan. Once it holds a score it is never run again."""

    scenario: str
    side: str
    number: int

    @classmethod
    def of(cls, run: Run) -> "Slot":
        return cls(run.scenario, run.side, run.number)


Runs = Mapping[Slot, Run]


class Version(Frozen):
    """One version of the agent under test, as a verdict names it."""

    name: str
    identity: str
    model: str | None = None
    revision: str = ""


class Plan(Frozen):
    versions: dict[Party, Version]
    protected: tuple[Scenario, ...]
    """Only these decide the verdict."""
    targets: tuple[Scenario, ...] = ()
    quarantined: tuple[Scenario, ...] = ()
    variations: tuple[str, ...] = ()
    """Asked of every protected scenario. Each that fits one is among `protected`."""
    rule: RuleName = "confirm"
    thresholds: Thresholds = Thresholds()
    rubric: str
    judge: str | None
    """None when only assertions and records are used."""
    plain_caller: bool = False
    """Never have a model play a caller, even where there is a key."""

    @property
    def key(self) -> str:
        """Covers all that the verdict depends on, and no name that an agent file could change."""
        return fingerprint(
            {side: version.identity for side, version in self.versions.items()},
            [suite_key(group) for group in (self.protected, self.targets, self.quarantined)],
            self.model_dump(include={"rule", "thresholds", "rubric", "judge"}),
        )

    def to_json(self) -> dict[str, Any]:
        """Thresholds are written out in full, since a later callqa may have other defaults."""
        explicit = self.model_dump(mode="json", include={"rule", "thresholds"})
        return self.model_dump(mode="json", exclude_defaults=True) | explicit

    @property
    def scenarios(self) -> dict[str, Scenario]:
        return {each.name: each for each in (*self.protected, *self.targets, *self.quarantined)}


def suite_key(scenarios: Iterable[Scenario]) -> str:
    return fingerprint(sorted((s.name, s.fingerprint, s.safety_critical) for s in scenarios))
