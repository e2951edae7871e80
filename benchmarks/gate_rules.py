"""How often each gate rule blocks an unchanged agent, and how often it catches a worse one.

    python -m benchmarks.gate_rules DATA

DATA holds tau-bench/rewards.csv. Every rule sees the same simulated runs, through the same
`evaluate` as the real gate. Exits 1 if the confirm rule blocks more than 2% of unchanged agents,
or fewer than 99% of those with a broken scenario, under any noise.
"""

import argparse
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from scoring.figures import text_table
from scoring.formats.tables import read_table
from scoring.gate import (
    SIDES,
    GateVerdict,
    RuleName,
    Run,
    RunsNeeded,
    ScenarioRuns,
    Side,
    Thresholds,
    evaluate,
)
from scoring.scorecard import DIMENSIONS

WEIGHTS = np.array([0.30, 0.20, 0.15, 0.15, 0.10, 0.10])
CORRELATION = 0.5
WEIGHTED_SD = np.sqrt(CORRELATION + (1 - CORRELATION) * WEIGHTS @ WEIGHTS)
MOST_FALSE_BLOCKS, FEWEST_CAUGHT = 0.02, 0.99

RULES: dict[str, tuple[RuleName, Thresholds]] = {
    "baseline": ("baseline", Thresholds.model_validate({"baseline": {"runs": 5}})),
    "paired-median": ("paired-median", Thresholds()),
    "confirm, two rounds": ("confirm", Thresholds().without_deciding_round()),
    "confirm": ("confirm", Thresholds()),
}
NOISES = ("sd2", "sd5", "cap3", "cap10", "rough", "tau", "tau-stable")
CHANGES = ("unchanged", "broken", "safety -10", "new cap", "all -3", "dimension -10")

Task = tuple[int, int]
"""A real agent's passes and trials on one task."""


@dataclass(frozen=True)
class Behaviour:
    """How one agent does on one scenario."""

    means: np.ndarray
    sd: float
    cap_rate: float = 0
    cap_lowers_everything: bool = False

    def runs(self, count: int, random: np.random.Generator) -> list[Run]:
        noise = np.sqrt(CORRELATION) * random.normal(size=(count, 1))
        noise = noise + np.sqrt(1 - CORRELATION) * random.normal(size=(count, len(WEIGHTS)))
        scores = self.means + noise * self.sd / WEIGHTED_SD
        capped, levels = random.random(count) < self.cap_rate, random.integers(40, 60, count)
        if self.cap_lowers_everything:
            scores[capped] = np.minimum(scores[capped], levels[capped, None])
        else:
            scores[capped, 0] -= 50
        scores = scores.round().clip(0, 100)
        return [
            Run(score=score, dimensions=dict(zip(DIMENSIONS, row, strict=True)), cap=cap or None)
            for score, row, cap in zip(
                (scores @ WEIGHTS).tolist(),
                scores.tolist(),
                (levels * capped).tolist(),
                strict=True,
            )
        ]


@dataclass
class Scenario:
    name: str
    safety_critical: bool
    agents: dict[Side, Behaviour]
    made: dict[Side, list[Run]] = field(default_factory=lambda: defaultdict(list))

    def first(self, count: int, random: np.random.Generator) -> ScenarioRuns:
        for side in SIDES:
            if (more := count - len(self.made[side])) > 0:
                self.made[side] += self.agents[side].runs(max(more, 8), random)
        runs = (tuple(self.made[side][:count]) for side in SIDES)
        return ScenarioRuns(self.name, self.safety_critical, *runs)


def read_tasks(data: Path) -> list[Task]:
    rewards = defaultdict(list)
    columns = ("benchmark", "run", "task_id", "reward")
    for row in read_table(data / "tau-bench/rewards.csv", required=columns):
        if (row.text("benchmark"), row.text("run")) == ("tau1-airline", "gpt-4o"):
            rewards[row.text("task_id")].append(row.number("reward") == 1)
    return [(sum(passed), len(passed)) for passed in rewards.values()]


def draw_behaviour(noise: str, tasks: Sequence[Task], random: np.random.Generator) -> Behaviour:
    means = np.full(len(WEIGHTS), random.uniform(78, 90))
    if noise.startswith("sd"):
        return Behaviour(means, int(noise[2:]))
    if noise.startswith("cap"):
        return Behaviour(means, 3, int(noise[3:]) / 100)
    if noise == "rough":
        return Behaviour(means, random.uniform(1, 8), 0.25 if random.random() < 0.2 else 0.01, True)
    if noise == "tau-stable":
        tasks = [(passes, trials) for passes, trials in tasks if passes == trials]
    passes, trials = tasks[int(random.integers(len(tasks)))]
    # Four passes of four do not mean a rate of 100%, so draw it from Jeffreys' posterior.
    return Behaviour(means, 3, random.beta(trials - passes + 0.5, passes + 0.5))


def draw_suite(
    size: int, noise: str, change: str, tasks: Sequence[Task], random: np.random.Generator
) -> list[Scenario]:
    """The first fifth of the scenarios are safety-critical."""
    old = [draw_behaviour(noise, tasks, random) for _ in range(size)]
    new = list(old)
    match change:
        case "broken" if noise.startswith("tau"):
            old[-1] = draw_behaviour("tau-stable", tasks, random)
            new[-1] = replace(old[-1], cap_rate=1)
        case "broken":
            new[-1] = replace(old[-1], means=old[-1].means - 40)
        case "safety -10":
            new[0] = replace(old[0], means=old[0].means - 10)
        case "new cap":
            new[0] = replace(old[0], cap_rate=1 - 0.6 * (1 - old[0].cap_rate))
        case "all -3":
            new = [replace(each, means=each.means - 3) for each in old]
        case "dimension -10":  # the others rise, so that the overall score stays level
            shift = np.where(np.arange(len(WEIGHTS)) == 3, -10, 10 * WEIGHTS[3] / (1 - WEIGHTS[3]))
            new = [replace(each, means=each.means + shift) for each in old]
    return [
        Scenario(str(n), n < size // 5, {"baseline": old[n], "candidate": new[n]})
        for n in range(size)
    ]


def gate(scenarios: Sequence[Scenario], rule: str, random: np.random.Generator) -> GateVerdict:
    counts: Counter[str] = Counter()
    while True:
        suite = [each.first(counts[each.name], random) for each in scenarios]
        result = evaluate(suite, *RULES[rule])
        if not isinstance(result, RunsNeeded):
            return result
        counts.update({name: more["baseline"] for name, more in result.runs.items()})


def simulate(
    size: int, noise: str, change: str, tasks: Sequence[Task], trials: int, rules: Sequence[str]
) -> dict[str, dict[str, float]]:
    """By rule: the share of each verdict, and the mean runs."""
    random = np.random.default_rng(zlib.crc32(f"{size} {noise} {change}".encode()))
    totals: dict[str, Counter[str]] = {rule: Counter() for rule in rules}
    for _ in range(trials):
        scenarios = draw_suite(size, noise, change, tasks, random)
        for rule, total in totals.items():
            verdict = gate(scenarios, rule, random)
            total.update({verdict.verdict: 1, "runs": verdict.runs})
    return {
        rule: {key: total[key] / trials for key in ("block", "inconclusive", "runs")}
        for rule, total in totals.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=1000, help="for each row (default: 1000)")
    parser.add_argument("--scenarios", type=int, nargs="+", default=[5, 15, 50])
    parser.add_argument("--noises", nargs="+", choices=NOISES, default=NOISES)
    parser.add_argument("--changes", nargs="+", choices=CHANGES, default=CHANGES)
    parser.add_argument("--rules", nargs="+", choices=RULES, default=list(RULES))
    options = parser.parse_args()
    tasks = read_tasks(options.data)
    cells = [(s, n, c) for c in options.changes for s in options.scenarios for n in options.noises]
    rows, misses = [], []
    for size, noise, change in tqdm(cells, disable=None):
        results = simulate(size, noise, change, tasks, options.trials, options.rules)
        figures = [
            "{block:.1%} +{inconclusive:.1%}, {runs:.0f}".format(**r) for r in results.values()
        ]
        rows.append([f"{change}, {size}, {noise}", *figures])
        blocked = results.get("confirm", {}).get("block", float("nan"))
        if (change == "unchanged" and blocked > MOST_FALSE_BLOCKS) or (
            change == "broken" and blocked < FEWEST_CAUGHT
        ):
            misses.append(rows[-1][0])
    print("Each cell: blocked +inconclusive, mean runs\n")
    print(text_table(["Change, scenarios, noise", *options.rules], rows, markdown=True))
    if misses:
        sys.exit(f"The confirm rule misses its target in: {'; '.join(misses)}")


if __name__ == "__main__":
    main()
