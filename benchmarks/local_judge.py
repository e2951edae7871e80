"""Measure the local judge: against EVA's human ratings, on tau-bench, and for speed.

    python -m benchmarks.local_judge DATA

DATA holds eva/ (ServiceNow/eva) and tau-bench/ (sierra-research/tau-bench and tau2-bench).
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.eva_convert import CRITERIA, NO_ISSUE, eva_rubric, read_eva
from calibration.rates import Rate
from qa.demo.calls import demo_calls
from scoring.call import MAX_TURNS, Call
from scoring.example import RUBRIC_FILE
from scoring.formats import read_calls
from scoring.judges.local import LocalJudge
from scoring.rubric import Rubric, load_rubric
from scoring.score import score_call

JUDGE = LocalJudge()
# The dimension whose findings answer each of EVA's overall ratings.
DIMENSIONS = {"faithfulness": "accuracy", "conversation_progression": "conversation"}
ROUNDS = 5


def share(count: int, total: int) -> str:
    rate = Rate.of(count, total)
    return f"{count}/{total}, {rate.percent} ({rate.interval})" if total else "none"


def print_row(name: str, pairs: list[tuple[bool, bool]], unchecked: int | str = "") -> None:
    """Each pair is whether people failed the call, and whether the judge did."""
    seen = Counter(pairs)
    caught, missed, false = seen[True, True], seen[True, False], seen[False, True]
    cells = (name, caught + missed, len(pairs) - caught - missed, unchecked)
    print(*cells, share(caught, caught + false), share(caught, caught + missed), sep=" | ")


def against_eva(data: Path) -> None:
    rubric = eva_rubric()
    scored = [(item, score_call(item.call, rubric, JUDGE)) for item in read_eva(data)]
    print("Criterion | Rated fail | Rated pass | Unchecked | Precision | Recall")
    for file, criteria in CRITERIA.items():
        cards = [(item, card) for item, card in scored if item.file == file]
        for name in criteria:
            labelled = [(item.labels[name], card) for item, card in cards if name in item.labels]
            pairs = [
                (fails, any(each.criterion == name for each in card.deductions))
                for fails, card in labelled
            ]
            print_row(name, pairs, sum(name in card.unchecked for _, card in labelled))
        dimension = DIMENSIONS[file]
        pairs = [
            (item.rating < NO_ISSUE, any(each.dimension == dimension for each in card.deductions))
            for item, card in cards
        ]
        print_row(f"any {dimension} finding", pairs)


def on_tau_bench(data: Path) -> None:
    airline, retail = (load_rubric(name) for name in ("airline", "retail"))
    pairs = []
    for path in sorted((data / "tau-bench").glob("*/*.json")):
        rubric = retail if path.parent.name == "agentrx" else airline
        for call in read_calls(path):
            if isinstance(call, Call) and "reward" in call.metadata:
                capped = bool(score_call(call, rubric, JUDGE).caps)
                pairs.append((call.metadata["reward"] < 1, capped))
    print("\ntau-bench | Reward 0 | Reward 1 | | Precision | Recall")
    print_row("any cap", pairs)


def milliseconds(calls: Iterable[Call], rubric: Rubric) -> float:
    started = time.process_time()
    for call in calls:
        score_call(call, rubric, JUDGE)
    return (time.process_time() - started) * 1000


def speed() -> None:
    rubric = load_rubric(RUBRIC_FILE)
    calls = [each.call for each in demo_calls(datetime(2026, 9, 1, tzinfo=UTC))]
    best = min(milliseconds(calls, rubric) for _ in range(ROUNDS))
    turns = sum(len(call.turns) for call in calls) / len(calls)
    print(f"\nDemo calls, {turns:.1f} turns on average: {best / len(calls):.2f} ms a call")
    for length in (MAX_TURNS // 10, MAX_TURNS):
        long_call = [joined(calls * 2, length)]
        best = min(milliseconds(long_call, rubric) for _ in range(ROUNDS))
        print(f"Joined into one call of {length} turns: {best:.0f} ms")


def joined(calls: list[Call], length: int) -> Call:
    turns, tool_calls = [], []
    for call in calls:
        for item in call.tool_calls or ():
            tool_calls.append(item.model_copy(update={"after_turn": item.after_turn + len(turns)}))
        turns += call.turns
    kept = tuple(item for item in tool_calls if item.after_turn <= length)
    return Call(id="long", turns=tuple(turns[:length]), tool_calls=kept)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    try:
        against_eva(data)
    except OSError as error:
        parser.error(str(error))
    on_tau_bench(data)
    speed()


if __name__ == "__main__":
    main()
