"""Does promotion give a runnable scenario that holds none of the call's details?

    python -m benchmarks.promotion [DATA] [--list]

It promotes every cap of every demo call, and the demo's well-handled calls. With DATA, which holds
tau-bench/ (see benchmarks.tau_ledger), it also promotes those conversations through canned tools.
Details are then sought by plain text search, without the code that replaced them.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.tau_ledger import conversations
from qa.demo.calls import demo_calls
from scoring.call import Call
from scoring.checks.values import leaves
from scoring.drafting.scenario.draft import ScenarioDraft, caller_lines, draft_scenario
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.replay import replay
from scoring.example import AGENTS, RUBRIC_FILE
from scoring.figures import text_table
from scoring.judges import make_judge
from scoring.regression.crm.errors import CrmError
from scoring.regression.crm.fake import FakeCrm
from scoring.rubric import Rubric, load_rubric
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.files import dump_scenario, parse_scenario
from scoring.scenarios.runner import run_scenario
from scoring.score import score_call
from scoring.scorecard import Deduction, Scorecard
from scoring.tools import decoded

PERSONAL = re.compile(
    r"(first_|last_)name|phone|email|street|address1|zip|dob"
    r"|(customer|user|appointment|order|reservation|payment|payment_method)_id"
)
COLUMNS = ("drafts", "clean", "proved", "runs", "v1 passes", "v2 passes")
JUDGE = make_judge("local")


def planted(call: Call) -> set[str]:
    """The values that the call's own records mark as personal."""
    values = set()
    for tool in call.tool_calls or ():
        for key, value in leaves([decoded(tool.arguments), decoded(tool.result)]):
            if key == "name" and "customer" in tool.name:
                values.update(str(value).split())
            elif PERSONAL.fullmatch(key) and len(str(value)) > 2:
                values.add(str(value)[-8:] if key == "phone" else str(value))
    return values


def checks(
    call: Call, card: Scorecard, rubric: Rubric, finding: Deduction | None
) -> dict[str, bool]:
    draft = draft_scenario(call, card, rubric, finding)
    text, replacer = dump_scenario(draft.scenario), Replacer(draft.replacements, rubric)
    scenario = parse_scenario(text)
    flat = json.dumps(scenario.to_json(), ensure_ascii=False)
    left = any(re.search(rf"(?<![^\W_]){re.escape(v)}(?![^\W_])", flat) for v in planted(call))
    failed = any(
        result.failed for result in replay(scenario, call, card, draft.replacements, rubric)
    )
    found = {
        "drafts": True,
        "clean": not left and not replacer.found_in(scenario.to_json()),
        "proved": failed == (finding is not None),
    }
    if scenario.tools:
        return found | {"runs": answers_alike(draft, replacer.call(call))}
    runs = {
        name: run_scenario(
            scenario, load_agent(AGENTS / f"{name}.yaml"), rubric=rubric, judge=JUDGE
        )
        for name in ("v1", "v2")
    }
    found["runs"] = all(run.status != "error" for run in runs.values())
    return found | {f"{name} passes": run.passed for name, run in runs.items()}


def answers_alike(draft: ScenarioDraft, call: Call) -> bool:
    """Whether every tool call that worked in the call also works against the canned tools."""
    scenario = draft.scenario
    crm = FakeCrm(scenario.crm, now=scenario.clock, tools=scenario.tools, faults=scenario.faults)
    for tool in call.tool_calls or ():
        try:
            crm.call(tool.name, tool.arguments if isinstance(tool.arguments, dict) else {})
        except CrmError:
            if tool.status == "ok" and not str(tool.result).startswith("Error"):
                return False
    return True


def cases(data: Path | None) -> Iterator[tuple[str, Call, Scorecard, Rubric, Deduction | None]]:
    rubric = load_rubric(RUBRIC_FILE)
    finding: Deduction | None
    for item in demo_calls(datetime(2026, 7, 14, 16, tzinfo=UTC)):
        card = score_call(item.call, rubric, JUDGE)
        for cap in card.caps:
            finding = next(each for each in card.deductions if each.criterion == cap.criterion)
            yield cap.criterion, item.call, card, rubric, finding
        if (card.score or 0) >= rubric.bands.excellent and not item.faults:
            yield "well handled", item.call, card, rubric, None
    trades = [load_rubric(name) for name in ("airline", "retail")]
    for conversation in conversations(data / "tau-bench") if data else ():
        call = conversation.call
        if not caller_lines(call):
            continue
        rubric = trades["airline" not in conversation.file]
        card = score_call(call, rubric, JUDGE)
        finding = None
        if call.metadata["reward"] < 1:
            # As a reviewer would add it: the reward says only that the end state was wrong.
            finding = Deduction(
                criterion="wrong_write", dimension="task", points=100, source="judge", reason=""
            )
            card = card.model_copy(update={"deductions": (*card.deductions, finding)})
        yield f"tau-bench, {'failed' if finding else 'rewarded'}", call, card, rubric, finding


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--list", action="store_true", help="name each call that falls short")
    options = parser.parse_args()
    table: dict[str, Counter[str]] = defaultdict(Counter)
    started = time.process_time()
    for kind, call, card, rubric, finding in cases(options.data):
        found = checks(call, card, rubric, finding)
        table[kind].update({name: int(holds) for name, holds in found.items()})
        if options.list and (short := [n for n, ok in found.items() if not ok and "v1" not in n]):
            print(kind, call.id, short)
    rows = [[kind, *(str(row.get(name, "–")) for name in COLUMNS)] for kind, row in table.items()]
    print(text_table(["", *COLUMNS], rows))
    print(f"{time.process_time() - started:.0f} s of processor time")


if __name__ == "__main__":
    main()
