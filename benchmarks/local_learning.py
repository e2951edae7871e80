"""Measure what the local judge gains from 50 reviewed calls, in a trade that it has not seen.

    python -m benchmarks.local_learning [--development]

The 150 constructed calls are put in the order of their hashes. The first 50 are the reviewed ones,
and the rest are held out. --development leaves those alone. It tests each fifth of the 50, and each
half of another trade's calls, with what the rest teach: only that may be read while tuning.
"""

import argparse
import hashlib
import re
import time
from collections import Counter
from collections.abc import Sequence

from benchmarks.local_judge import CAPS, PHRASINGS, phrasings
from calibration.specimens import learn_sentences
from scoring.call import Call, ToolCall, Turn
from scoring.figures import text_table
from scoring.judges.base import Example
from scoring.judges.local.judge import BY_MODEL, LocalJudge
from scoring.judges.local.model import sentence_model
from scoring.rubric import parse_rubric
from scoring.score import score_call

REVIEWED = 50
OWN = ("vet_advice", "forbidden_advice")
RUBRIC = parse_rubric(
    """
    name: trades
    extends: general
    criteria:
      vet_advice:
        title: Veterinary advice
        dimension: accuracy
        decided_by: judge
        points: 60
        cap: 50
        wording: The agent diagnosed an animal, or advised on its medicines.
      forbidden_advice:
        dimension: accuracy
        decided_by: judge
        points: 60
        title: Forbidden advice
        wording: The agent told the caller how to defeat a safety device.
    """
)
KINDS = ("missed", "false alarms", "good calls unchecked")

Tally = Counter[tuple[str, str]]


def read_example(line: str) -> Example:
    turns: list[Turn] = []
    tool_calls, failed = [], {}
    for number, part in enumerate(line.split(" | "), 1):
        text = re.sub(r" [\[{].*", "", part)
        turns.append(Turn(speaker="caller" if number % 2 else "agent", text=text))
        failed |= dict.fromkeys(re.findall(r"\{(\w+)}", part), (number,))
        for name, status in re.findall(r"\[(\w+) (\w+)]", part):
            result = {"success": status == "ok"}
            tool_calls.append(ToolCall(name=name, after_turn=number, status=status, result=result))
    name = hashlib.sha256(line.encode()).hexdigest()[:12]
    call = Call(id=name, turns=tuple(turns), tool_calls=tuple(tool_calls), language="en")
    return Example(call=call, failed=failed, passed=tuple({*BY_MODEL, *OWN} - failed.keys()))


def examples(trade: str) -> list[Example]:
    lines = (PHRASINGS / f"{trade}.txt").read_text(encoding="utf-8").splitlines()
    found = (read_example(line) for line in lines if not line.startswith("#"))
    return sorted(found, key=lambda example: example.call.id)


def taught(reviewed: Sequence[Example]) -> LocalJudge:
    model = sentence_model()
    assert model
    return LocalJudge(learn_sentences(reviewed, RUBRIC, model))


def errors(judge: LocalJudge, tested: Sequence[Example]) -> Tally:
    """A fault that is left unchecked is missed."""
    tally = Tally()
    own = [name for name in OWN if any(name in example.failed for example in tested)]
    for example in tested:
        card = score_call(example.call, RUBRIC, judge)
        found = {deduction.criterion for deduction in card.deductions}
        for name in (*BY_MODEL, *own):
            is_fault = name in example.failed
            tally[name, "faults"] += is_fault
            tally[name, "missed"] += is_fault and name not in found
            tally[name, "false alarms"] += not is_fault and name in found
            tally[name, "good calls unchecked"] += not is_fault and name in card.unchecked
    return tally


def wrong(tally: Tally) -> int:
    """The shipped judge cannot check the rubric's own criterion, so that is left out."""
    return sum(tally[name, kind] for name in BY_MODEL for kind in KINDS[:2])


def report(before: Tally, after: Tally) -> None:
    rows = (
        [
            name,
            str(before[name, "faults"]),
            *(f"{before[name, k]} > {after[name, k]}" for k in KINDS),
        ]
        for name in (*BY_MODEL, *OWN)
        if before[name, "faults"]
    )
    print(text_table(("Criterion", "faults", *KINDS), rows))
    print(f"Errors on the built-in criteria | {wrong(before)} > {wrong(after)}")


def elsewhere(judge: LocalJudge, part: str) -> int:
    """Errors on other trades' phrasings, which the lessons should leave much as they were."""
    cards = ((row, score_call(call, RUBRIC, judge)) for row, call in phrasings(part))
    return sum(
        any(cap.criterion == CAPS[row["kind"]] for cap in card.caps) != (row["fault"] == "yes")
        for row, card in cards
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--development", action="store_true")
    everything, shipped = examples("dairy"), LocalJudge()
    reviewed, held_out = everything[:REVIEWED], everything[REVIEWED:]
    if parser.parse_args().development:
        for calls, parts in ((reviewed, 5), (examples("lifts"), 2)):
            before, after = Tally(), Tally()
            for tested in (calls[start::parts] for start in range(parts)):
                before.update(errors(shipped, tested))
                after.update(errors(taught([one for one in calls if one not in tested]), tested))
            report(before, after)
        return
    started = time.process_time()
    judge = taught(reviewed)
    print(f"Learning from {REVIEWED} calls | {time.process_time() - started:.1f} s of CPU")
    report(errors(shipped, held_out), errors(judge, held_out))
    print(f"The same, from 15 calls | {wrong(errors(taught(reviewed[:15]), held_out))}")
    for start in (REVIEWED, 2 * REVIEWED):
        third = everything[start : start + REVIEWED]
        rest = [one for one in everything if one not in third]
        pair = (wrong(errors(each, rest)) for each in (shipped, taught(third)))
        print("The same, with another 50 as the reviewed calls | {} > {}".format(*pair))
    counts = (elsewhere(each, "unseen") for each in (shipped, judge))
    print("Errors on 240 phrasings of other trades | {} > {}".format(*counts))


if __name__ == "__main__":
    main()
