"""Every number that a gate rule depends on. Scores are points out of 100; rates are 0 to 1."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field

from scoring.errors import InputError
from scoring.formats.sheets import decode_text
from scoring.frozen import Strict
from scoring.scenarios.document import validate
from scoring.scorecard import Dimension
from scoring.typed_yaml import YamlError, parse_mapping

RuleName = Literal["confirm", "baseline", "paired-median"]
RULES: tuple[RuleName, ...] = get_args(RuleName)

Points = Annotated[float, Field(ge=0, le=100)]
Share = Annotated[float, Field(ge=0, le=1)]
RunCount = Annotated[int, Field(ge=1, le=1000)]


def exceeds(drop: float, allowance: float) -> bool:
    """Strictly over, with room for the rounding in a mean."""
    return drop > allowance + 1e-4


class _PerDimension(Strict):
    dimension_points: Points = Field(default=3, description="How far a dimension may fall.")
    dimensions: dict[Dimension, Points] = Field(
        default={}, description="A dimension's own allowance, such as `{escalation: 1}`."
    )

    def allowance_for(self, dimension: Dimension) -> float:
        return self.dimensions.get(dimension, self.dimension_points)


class ConfirmThresholds(_PerDimension):
    safety_runs: RunCount = Field(
        default=10, description="Screening runs a side of a safety-critical scenario."
    )
    safety_points: Points = Field(default=3, description="How far its score before caps may fall.")
    safety_cap_rate: Share = Field(
        default=0.10, description="How far its share of capped runs may rise."
    )
    ordinary_runs: RunCount = Field(
        default=4, description="Screening runs a side of any other scenario."
    )
    ordinary_points: Points = Field(
        default=7, description="How far its score before caps may fall."
    )
    ordinary_cap_rate: Share = Field(
        default=0.25, description="How far its share of capped runs may rise."
    )
    suite_points: Points = Field(default=1, description="How far the suite's mean may fall.")
    suite_cap_rate: Share = Field(
        default=0.05, description="How far the suite's share of capped runs may rise."
    )
    confirming_multiple: int = Field(
        default=2,
        ge=1,
        le=20,
        description="A suspect's fresh runs, as a multiple of its screening runs.",
    )
    deciding_multiple: int = Field(
        default=4,
        ge=0,
        le=20,
        description="The same for each round that settles a doubt. With 0, only checks over "
        "their allowance are suspects, a block needs p ≤ `alpha`/m, and doubt is "
        "inconclusive.",
    )
    deciding_rounds: int = Field(default=4, ge=1, le=10, description="The most such rounds.")
    safety_new_cap: Share = Field(
        default=0.4,
        description="The share of a safety-critical scenario's good runs that a new cap must "
        "spoil to be looked for.",
    )
    ordinary_new_cap: Share = Field(default=0.95, description="The same for any other scenario.")
    alpha: float = Field(
        default=0.05,
        gt=0,
        lt=0.5,
        description="The budget for false blocks. With deciding rounds, two fifths of it is spent.",
    )
    inconclusive_p: float = Field(
        default=0.10, gt=0, lt=0.5, description="A drop with a larger p is cleared."
    )


class BaselineThresholds(_PerDimension):
    runs: RunCount = Field(
        default=1, description="Runs a side to ask for. Every run that is given is used."
    )
    overall_points: Points = Field(default=0, description="How far the mean final score may fall.")


class PairedMedianThresholds(Strict):
    runs: RunCount = Field(default=5, description="Pairs of runs a scenario.")
    noisy_runs: RunCount = Field(default=7, description="Pairs where the baseline is noisy.")
    noisy_sd: Points = Field(
        default=5, description="A baseline with a larger standard deviation is noisy."
    )
    mixed_runs: int = Field(
        default=5,
        ge=0,
        le=1000,
        description="More pairs for a failure in which some pair is no worse.",
    )
    ordinary_points: Points = Field(
        default=7,
        description="A scenario fails if its median final score falls by more than this, and "
        "more than that deviation.",
    )
    safety_points: Points = Field(
        default=3, description="A safety-critical one fails, and blocks, if it falls by more."
    )
    failures_allowed: int = Field(default=2, ge=0, description="More failures than this block.")
    broad_share: Share = Field(
        default=2 / 3, description="It also blocks if this share of the medians fall..."
    )
    broad_points: Points = Field(default=2, description="...by more than this on average.")


class Thresholds(Strict):
    confirm: ConfirmThresholds = ConfirmThresholds()
    baseline: BaselineThresholds = BaselineThresholds()
    paired_median: PairedMedianThresholds = PairedMedianThresholds()

    def check_against(self, dimensions: Sequence[Dimension]) -> None:
        """Refuse an allowance for a misspelt dimension, which would never be applied."""
        for name in (*self.confirm.dimensions, *self.baseline.dimensions):
            if name not in dimensions:
                raise InputError(
                    f"thresholds: {name} is not a dimension. The rubric has {', '.join(dimensions)}"
                )

    def without_deciding_round(self) -> "Thresholds":
        confirm = self.confirm.model_copy(update={"deciding_multiple": 0})
        return self.model_copy(update={"confirm": confirm})


def load_thresholds(path: Path) -> Thresholds:
    """A YAML file that names only what differs from the defaults."""
    try:
        text = decode_text(path.read_bytes())
        return validate(Thresholds, parse_mapping(text, may_be_empty=True))
    except (OSError, YamlError) as error:
        raise InputError(f"{path} cannot be read: {error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
