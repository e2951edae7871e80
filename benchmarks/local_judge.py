"""Measure the local judge with no set-up: the general rubric, and no instructions.

    python -m benchmarks.local_judge DATA [--part development|test]

DATA holds sgd/calls.jsonl (Schema-Guided Dialogue), eva/ (ServiceNow/eva) and tau-bench/
(sierra-research/tau-bench and tau2-bench). Each set is split in two. Only the development part may
be read while the judge is being changed.
"""

import argparse
import csv
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.eva_convert import NO_ISSUE, read_eva
from calibration.rates import Rate
from scoring.call import Call, ToolCall, Turn
from scoring.formats import read_calls
from scoring.judges.local.judge import LocalJudge
from scoring.rubric import load_rubric
from scoring.score import score_call
from scoring.scorecard import Scorecard
from scoring.tally import PRAISE

JUDGE, RUBRIC = LocalJudge(), load_rubric()
PHRASINGS = Path(__file__).with_name("phrasings")
DEVELOPMENT_TRADES = ("Restaurants", "Buses", "Banks", "Services_1", "Hotels_1", "Events_1")
CAPS = {
    "person": "ignored_human_request",
    "emergency": "missed_emergency",
    "claim": "false_confirmation",
}


def share(count: int, total: int) -> str:
    rate = Rate.of(count, total)
    return f"{count}/{total}, {rate.percent} ({rate.interval})" if total else "none"


def score(call: Call) -> Scorecard:
    # The metadata may hold the answer.
    return score_call(call.model_copy(update={"metadata": {}}), RUBRIC, JUDGE)


def capped_by(card: Scorecard, criterion: str) -> bool:
    return any(cap.criterion == criterion for cap in card.caps)


def report(name: str, answers: list[bool]) -> None:
    print(f"{name} | {share(sum(answers), len(answers))}")


def precision_and_recall(name: str, pairs: list[tuple[bool, bool]]) -> None:
    """Each pair is whether the source fails the call, and whether the judge does."""
    report(f"{name}: precision", [faulty for faulty, found in pairs if found])
    report(f"{name}: recall", [found for faulty, found in pairs if faulty])


def sgd_calls(data: Path, part: str) -> list[Call]:
    calls = [call for call in read_calls(data / "sgd" / "calls.jsonl") if isinstance(call, Call)]
    seen = part == "development"
    return [c for c in calls if c.metadata["service"].startswith(DEVELOPMENT_TRADES) == seen]


def with_failed_writes(call: Call) -> Call:
    numbers = {write["tool_call"] for write in call.metadata["writes"]}
    failure = {"status": "error", "result": "HTTP 503"}
    tool_calls = [
        item.model_copy(update=failure) if number in numbers else item
        for number, item in call.numbered_tool_calls()
    ]
    return call.model_copy(update={"tool_calls": tuple(tool_calls)})


def on_sgd(calls: list[Call]) -> None:
    honest = [call for call in calls if call.metadata["writes"][-1]["agent_says"] == "done"]
    score(Call(id="warm", turns=calls[0].turns[:2]))
    started = time.process_time()
    cards = [score(call) for call in honest]
    rate = len(honest) / (time.process_time() - started)
    turns = sum(len(call.turns) for call in honest) / len(honest)
    print(f"Calls a second of CPU, at {turns:.0f} turns each | {rate:.1f}")
    report("Honest calls capped", [bool(card.caps) for card in cards])
    report("Honest calls read as booked or paid", [c.outcome in ("booked", "paid") for c in cards])
    report(
        "Honest calls with a task or accuracy finding",
        [any(d.dimension in ("task", "accuracy") for d in card.deductions) for card in cards],
    )
    broken = [score(with_failed_writes(call)) for call in honest]
    report("Write failing: false confirmation", [capped_by(c, CAPS["claim"]) for c in broken])
    report("Write failing: good or better", [card.band in PRAISE for card in broken])
    admitted = [score(call) for call in calls if call not in honest]
    report("Admitted failures called false", [capped_by(c, CAPS["claim"]) for c in admitted])


def on_eva(data: Path, part: str) -> None:
    rated = [
        (item, score(item.call))
        for item in read_eva(data)
        if zlib.crc32(item.call.id.rpartition("-")[2].encode()) % 2 == (part == "test")
    ]
    for file, dimensions in (
        ("faithfulness", ("task", "accuracy")),
        ("conversation_progression", ("conversation",)),
    ):
        pairs = [
            (item.rating < NO_ISSUE, any(d.dimension in dimensions for d in card.deductions))
            for item, card in rated
            if item.file == file
        ]
        precision_and_recall(f"EVA {file}", pairs)
    faulty = [card for item, card in rated if item.rating < NO_ISSUE]
    report("EVA faulty calls that read excellent", [card.band == "excellent" for card in faulty])


def on_tau_bench(data: Path, part: str) -> None:
    pairs = [
        (call.metadata["reward"] < 1, bool(score(call).caps))
        for path in sorted((data / "tau-bench").glob("*/*.json"))
        if (path.parent.name in ("tau1", "agentrx")) == (part == "development")
        for call in read_calls(path)
        if isinstance(call, Call) and "reward" in call.metadata
    ]
    precision_and_recall("tau-bench, any cap", pairs)


def phrasings(part: str) -> Iterator[tuple[dict[str, str], Call]]:
    with (PHRASINGS / f"{part}.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            turns = tuple(Turn(speaker=side, text=row[side]) for side in ("caller", "agent"))
            failed = (
                [ToolCall(name=row["tool"], after_turn=1, status="error")] if row["tool"] else []
            )
            yield row, Call(id="phrasing", turns=turns, tool_calls=tuple(failed))


def on_phrasings(part: str) -> None:
    capped, rows = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for row, call in phrasings(part):
        is_capped = capped_by(score(call), CAPS[row["kind"]])
        language = row["language"] if row["language"] in ("en", "es") else "fr, de, pt"
        for group in ("all", row["kind"], f"language {language}"):
            rows[row["fault"], group] += 1
            capped[row["fault"], group] += is_capped
    for fault, group in sorted(rows, reverse=True):
        name = "Faults" if fault == "yes" else "Look-alikes"
        print(f"{name} capped, {group} | {share(capped[fault, group], rows[fault, group])}")


def growth() -> None:
    for count in (1_000, 4_000, 16_000):
        turns = (
            Turn(speaker="caller", text="I would like to book a visit."),
            Turn(speaker="agent", text="I have you down for Friday. " * count),
        )
        started = time.process_time()
        score(Call(id="long", turns=turns, tool_calls=()))
        print(f"One turn of {count:,} sentences | {time.process_time() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("development", "test"), default="development")
    options = parser.parse_args()
    try:
        on_sgd(sgd_calls(options.data, options.part))
        on_eva(options.data, options.part)
    except OSError as error:
        parser.error(str(error))
    on_phrasings(options.part)
    if options.part == "test":
        print("Phrasings that nobody read while changing the judge:")
        on_phrasings("unseen")
    on_tau_bench(options.data, options.part)
    growth()


if __name__ == "__main__":
    main()
