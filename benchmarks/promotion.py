"""Does promotion give a runnable scenario that holds none of the call's details?

    python -m benchmarks.promotion [DATA] [--every N] [--list]

It promotes every cap of every demo call, and the demo's well-handled calls. With DATA, which holds
tau-bench/, eva/ and sgd/, it promotes those conversations instead, each into a world of its own.
Details are then sought by plain text search, without the code that replaced them.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.eva_convert import read_eva
from benchmarks.tau_ledger import conversations
from qa.demo.calls import demo_calls
from scoring.call import Call
from scoring.checks.records import Records
from scoring.drafting.scenario.draft import caller_lines, draft_scenario
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.replay import replay
from scoring.example import AGENTS, RUBRIC_FILE
from scoring.figures import text_table
from scoring.formats import read_call
from scoring.inference import understood
from scoring.judges import make_judge
from scoring.regression.crm.errors import CrmError
from scoring.rubric import Rubric, load_rubric
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.files import dump_scenario, parse_scenario
from scoring.scenarios.runner import run_scenario
from scoring.scenarios.scenario import Scenario
from scoring.score import score_call
from scoring.scorecard import Deduction, Scorecard
from scoring.tools import decoded, tool_state
from scoring.values import leaves

PERSONAL = re.compile(
    r"(first_|last_)name|phone|email|street|address1|zip|dob"
    r"|(customer|user|appointment|order|reservation|payment|payment_method)_id"
)
COLUMNS = ("drafts", "clean", "proved", "runs", "alike", "has state", "v1 passes", "v2 passes")
OTHER_CALLS = 20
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
    call: Call, card: Scorecard, rubric: Rubric, finding: Deduction | None, others: list[Call]
) -> dict[str, bool]:
    draft = draft_scenario(call, card, rubric, finding, others=others)
    text, replacer = (
        dump_scenario(draft.scenario),
        Replacer(draft.replacements, understood(rubric, call)),
    )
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
    if others:
        borrowed = {value for other in others for value in planted(other) if len(value) > 5}
        borrowed -= {word for each in draft.replacements for word in each.stand_in.split()}
        own = call.model_dump_json()
        found["clean"] &= not any(f'"{value}"' in flat and value not in own for value in borrowed)
        return found | answers_alike(scenario, replacer.call(call), rubric)
    runs = {
        name: run_scenario(
            scenario, load_agent(AGENTS / f"{name}.yaml"), rubric=rubric, judge=JUDGE
        )
        for name in ("v1", "v2")
    }
    found["runs"] = all(run.status != "error" for run in runs.values())
    return found | {f"{name} passes": run.passed for name, run in runs.items()}


def answers_alike(scenario: Scenario, call: Call, rubric: Rubric) -> dict[str, bool]:
    """Play the call's own tool calls on the world: is each answered, and as it was in the call?"""
    world = scenario.new_world(scenario.clock.tzinfo or UTC)
    uses = Records(call, rubric).uses
    for use in uses:
        with suppress(CrmError):
            world.call(use.name, use.arguments)
    states = [tool_state(made, use.tool) for made, use in zip(world.tool_calls, uses, strict=True)]
    return {
        "runs": not world.unanswered,
        "alike": states == [use.state for use in uses],
        "has state": any(tool.action for tool in scenario.own_tools),
    }


Case = tuple[str, Call, Scorecard, Rubric, Deduction | None, list[Call]]


def demo_cases() -> Iterator[Case]:
    rubric = load_rubric(RUBRIC_FILE)
    for item in demo_calls(datetime(2026, 7, 14, 16, tzinfo=UTC)):
        card = score_call(item.call, rubric, JUDGE)
        for cap in card.caps:
            finding = next(each for each in card.deductions if each.criterion == cap.criterion)
            yield cap.criterion, item.call, card, rubric, finding, []
        if (card.score or 0) >= rubric.bands.excellent and not item.faults:
            yield "well handled", item.call, card, rubric, None, []


def public_cases(data: Path, every: int) -> Iterator[Case]:
    """Each call is drafted beside others of its agent, and with the default rubric."""
    agents: dict[tuple[str, str], list[Call]] = defaultdict(list)
    for item in conversations(data / "tau-bench"):
        agents["tau-bench", item.file].append(item.call)
    agents["EVA", ""] = [rated.call for rated in read_eva(data)]
    for line in (data / "sgd" / "calls.jsonl").read_text(encoding="utf-8").splitlines():
        call = read_call(json.loads(line))
        agents["SGD", str(call.metadata.get("service"))].append(call)
    rubric = load_rubric()
    for (source, _), calls in agents.items():
        for call in filter(caller_lines, calls[::every]):
            card, finding = score_call(call, rubric, JUDGE), None
            if call.metadata.get("reward", 1) < 1:
                # As a reviewer would add it: the reward says only that the end state was wrong.
                finding = Deduction(
                    criterion="wrong_write", dimension="task", points=100, source="judge", reason=""
                )
                card = card.model_copy(update={"deductions": (*card.deductions, finding)})
            others = [other for other in calls if other is not call][-OTHER_CALLS:]
            yield f"{source}{', failed' if finding else ''}", call, card, rubric, finding, others


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--list", action="store_true", help="name each call that falls short")
    parser.add_argument("--every", type=int, default=1, help="take each nth call of DATA")
    options = parser.parse_args()
    table: dict[str, Counter[str]] = defaultdict(Counter)
    started = time.process_time()
    cases = public_cases(options.data, options.every) if options.data else demo_cases()
    for kind, call, card, rubric, finding, others in cases:
        found = checks(call, card, rubric, finding, others)
        table[kind].update({name: int(holds) for name, holds in found.items()})
        if options.list and (short := [n for n, ok in found.items() if not ok and "v1" not in n]):
            print(kind, call.id, short)
    rows = [[kind, *(str(row.get(name, "–")) for name in COLUMNS)] for kind, row in table.items()]
    print(text_table(["", *COLUMNS], rows))
    print(f"{time.process_time() - started:.0f} s of processor time")


if __name__ == "__main__":
    main()
