"""Does a world that declares tau-bench's retail tools give the rewards that were published?

    python -m benchmarks.tau_retail DATA

DATA holds tau-bench/agentrx/, with retail conversations that Microsoft's AgentRx recorded on
Sierra's tau-bench. Its database is not among them, so the records are those that the conversations
read before they wrote. A conversation's tool calls and its task's actions are each played on a
fresh world. The reward is 1 if the records end alike and every required fact was said.
"""

import argparse
import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from calibration.rates import Rate
from scoring.call import Call
from scoring.formats import read_call
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.files import load_scenario
from scoring.scenarios.scenario import Scenario
from scoring.scenarios.world.world import World
from scoring.tools import decoded

TARGET = 0.95
READS = {
    "get_user_details": "users",
    "get_order_details": "orders",
    "get_product_details": "products",
}


def stocked(scenario: Scenario, calls: list[Call]) -> Scenario:
    assert scenario.world is not None
    seen: dict[str, dict[str, Any]] = {name: {} for name in READS.values()}
    for call in calls:
        changed: set[str] = set()
        for tool in (tool for tool in call.tool_calls or () if tool.status == "ok"):
            arguments, result = decoded(tool.arguments), decoded(tool.result)
            if scenario.signatures[tool.name].writes and isinstance(result, dict):
                ids = arguments | result
                changed |= {ids.get("order_id", ""), ids["user_id"]}
            elif tool.name in READS and (key := next(iter(arguments.values()))) not in changed:
                seen[READS[tool.name]].setdefault(key, arguments | result)
    records = {name: tuple(found.values()) for name, found in seen.items()}
    world = scenario.world.model_copy(update={"records": records})
    return scenario.model_copy(update={"world": world})


def played(scenario: Scenario, actions: Iterable[tuple[str, Any]]) -> World:
    world = scenario.new_world()
    for name, arguments in actions:
        with suppress(CrmError):
            world.call(name, decoded(arguments))
    return world


def has_said(call: Call, facts: list[str]) -> bool:
    turns = [turn.text.lower().replace(",", "") for turn in call.turns if turn.speaker == "agent"]
    return all(any(fact.lower() in text for text in turns) for fact in facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    path = parser.parse_args().data / "tau-bench" / "agentrx" / "tau_dataset_full.json"
    runs = json.loads(path.read_text(encoding="utf-8"))
    calls = [read_call(run) for run in runs]
    scenario = stocked(load_scenario(Path(__file__).with_name("retail.yaml")), calls)
    agreed, writes = 0, []
    for run, call in zip(runs, calls, strict=True):
        task, made = run["info"]["task"], call.tool_calls or ()
        actual = played(scenario, ((tool.name, tool.arguments) for tool in made))
        wanted = played(scenario, ((it["name"], it["kwargs"]) for it in task["actions"]))
        writes += [
            (entry.state == "written") == (made[(entry.tool_call or 0) - 1].status == "ok")
            for entry in actual.ledger
        ]
        reward = actual.store.records == wanted.store.records and has_said(call, task["outputs"])
        if gaps := actual.unanswered + wanted.unanswered:
            print(f"Task {run['task_id']} (reward {run['reward']:g}) has no verdict: {gaps[0]}")
        elif reward != run["reward"]:
            print(f"Task {run['task_id']} was given {run['reward']:g}, and here {reward:d}")
        else:
            agreed += 1
    print(f"Rewards reproduced: {Rate.of(agreed, len(runs))}")
    print(f"Writes accepted or refused as recorded: {sum(writes)} of {len(writes)}")
    sys.exit(agreed < TARGET * len(runs))


if __name__ == "__main__":
    main()
