"""Do our ledger assertions agree with the reward that tau-bench published?

    python -m benchmarks.tau_ledger DATA [--list]

DATA holds tau-bench/, with conversations from tau-bench and tau2-bench (Sierra), new-tau-bench
(Yifei Yan) and AgentRx (Microsoft). Each task's expected writes become a scenario's `exactly`, and
the recorded conversation is replayed against it with `check_call`. The reward is computed by the
benchmark from the final database, so it is an independent answer to the same question.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from calibration.rates import Rate
from scoring.call import Call
from scoring.example import RUBRIC_FILE
from scoring.figures import text_table
from scoring.formats import read_call
from scoring.rubric import load_rubric
from scoring.scenarios.grades import check_call
from scoring.scenarios.scenario import Scenario

TARGET = 0.95
# The tools of the airline and retail domains that change the database.
WRITE_VERBS = ("book_", "cancel_", "exchange_", "modify_", "return_", "send_", "update_")


class Conversation(NamedTuple):
    file: str
    call: Call
    actions: list[dict[str, Any]]
    reward_info: dict[str, Any]


def conversations(folder: Path) -> Iterator[Conversation]:
    for path in sorted(folder.glob("*/*.json")):
        data, name = json.loads(path.read_text(encoding="utf-8")), f"{path.parent.name}/{path.stem}"
        if isinstance(data, dict):
            tasks = {task["id"]: task["evaluation_criteria"]["actions"] for task in data["tasks"]}
            for run in data["simulations"]:
                yield Conversation(name, read_call(run), tasks[run["task_id"]], run["reward_info"])
            continue
        for run in (run for run in data if "traj" in run):
            info = run["info"]
            yield Conversation(
                name, read_call(run), info["task"]["actions"], info.get("reward_info") or {}
            )


def scenario_for(item: Conversation) -> Scenario:
    names = {action["name"] for action in item.actions} | {
        t.name for t in item.call.tool_calls or ()
    }
    writes = [
        {"operation": action["name"], "fields": action.get("kwargs", action.get("arguments"))}
        for action in item.actions
        if action["name"].startswith(WRITE_VERBS)
    ]
    return Scenario.model_validate(
        {
            "name": "tau",
            "clock": "2024-05-15T15:00:00-05:00",
            "tools": [
                {"name": name, "writes": name.startswith(WRITE_VERBS), "results": [{}]}
                for name in sorted(names)
            ],
            "conversation": {"goal": "As the task says."},
            "expect": {"writes": {"exactly": writes}},
        }
    )


def kind_of(item: Conversation, passed: bool) -> str:
    """Why we disagree, as far as the published details of the reward say."""
    if not passed:
        return "we fail it: other writes reached the rewarded database"
    details = item.reward_info
    if (details.get("reward_breakdown") or {}).get("COMMUNICATE") == 0 or (
        details.get("info") or {}
    ).get("r_outputs") == 0:
        return "we pass it: right writes, but a required fact was not said"
    if not details.get("db_check") and "r_actions" not in (details.get("info") or {}):
        return "we pass it: the run was cut short and given no reward"
    return "we pass it: unexplained"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--list", action="store_true", help="show each disagreement")
    options, rubric = parser.parse_args(), load_rubric(RUBRIC_FILE)
    cells: Counter[tuple[bool, bool]] = Counter()
    kinds: Counter[str] = Counter()
    for item in conversations(options.data / "tau-bench"):
        [result] = check_call(scenario_for(item), item.call, rubric)
        passed, rewarded = result.state == "passed", item.call.metadata["reward"] == 1
        cells[passed, rewarded] += 1
        if passed != rewarded:
            kinds[kind_of(item, passed)] += 1
            if options.list:
                print(f"{item.file}, task {item.call.metadata['task_id']}: {result}\n")
    if not cells:
        parser.error(f"no conversations in {options.data / 'tau-bench'}")

    agreed = cells.total() - kinds.total()
    rows = [
        [name, str(cells[passed, True]), str(cells[passed, False])]
        for name, passed in (("Ledger passes", True), ("Ledger fails", False))
    ]
    print(text_table(["", "Reward 1", "Reward 0"], rows))
    print(f"\nAgreement: {Rate.of(agreed, cells.total())}")
    for kind, count in kinds.most_common():
        print(f"{count:>4}  {kind}")
    sys.exit(agreed < TARGET * cells.total())


if __name__ == "__main__":
    main()
