"""Convert EVA's rated conversations into calls, and its ratings into a challenge set.

    python -m benchmarks.eva_convert DATA OUT
    callqa import_calls OUT/calls.jsonl && callqa import_labels OUT/labels.csv --challenge

DATA holds eva/faithfulness.jsonl and eva/conversation_progression.jsonl, from ServiceNow/eva
(MIT licence), whose authors rated the conversations. OUT also gets rubric.yaml: the airline rubric
with EVA's tools and fees.

A faithfulness rating of 1 or 2 fails `invented_fact` for `hallucination` and
`misrepresenting_tool_result`, and `rule_missed` for `violating_policies`. A progression rating of 1
or 2 fails `repeated_question` for `asking_same_question` and `information_loss`. Other failure
modes give no label, since a fault of one kind says nothing of the rest. A 3 passes its file's
criteria. The judge never sees EVA's description of the fault.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from scoring.call import Call
from scoring.formats.tables import csv_lines
from scoring.rubric import Rubric, load_rubric
from scoring.tools import decoded

AUTHOR = "EVA (ServiceNow)"
NO_ISSUE = 3
FILES = ("faithfulness", "conversation_progression")
# For each file: our criteria, and the failure modes that amount to each.
CRITERIA: dict[str, dict[str, set[str]]] = {
    "faithfulness": {
        "invented_fact": {"hallucination", "misrepresenting_tool_result"},
        "rule_missed": {"violating_policies"},
        "invented_price": set(),
        "false_confirmation": set(),
    },
    "conversation_progression": {
        "repeated_question": {"asking_same_question", "information_loss"},
        "needless_confirmation": set(),
        "loop": set(),
    },
}
FEES = {
    "Change fee": 75,
    "Same-day change fee in basic economy": 199,
    "Meal voucher, short delay": 12,
    "Meal voucher, long delay": 15,
    "Meal voucher, overnight": 25,
}
TOOLS: dict[str, dict[str, str]] = {
    "get_reservation": {"meaning": "lookup", "finds": "record"},
    "get_flight_status": {"meaning": "lookup"},
    "get_disruption_info": {"meaning": "lookup"},
    "search_rebooking_options": {"meaning": "availability"},
    "rebook_flight": {"meaning": "write", "operation": "reschedule"},
    "cancel_reservation": {"meaning": "write", "operation": "cancel"},
    "transfer_to_agent": {"meaning": "transfer"},
    **{
        name: {"meaning": "write"}
        for name in (
            *("add_baggage_allowance", "add_meal_request", "add_to_standby", "assign_seat"),
            *("issue_hotel_voucher", "issue_meal_voucher", "issue_travel_credit", "process_refund"),
        )
    },
}


@dataclass(frozen=True)
class Rated:
    file: str
    call: Call
    rating: int
    modes: frozenset[str]

    @property
    def labels(self) -> dict[str, bool]:
        """Whether the call fails each criterion. A fault of another kind says nothing of it."""
        if self.rating == NO_ISSUE:
            return dict.fromkeys(CRITERIA[self.file], False)
        return {name: True for name, modes in CRITERIA[self.file].items() if modes & self.modes}


def read_eva(data: Path) -> Iterator[Rated]:
    for file in FILES:
        with (data / "eva" / f"{file}.jsonl").open(encoding="utf-8") as lines:
            for record in map(json.loads, lines):
                if not record.get("invalid"):
                    modes = record["failure_mode"] or ""
                    modes = modes.split(",") if isinstance(modes, str) else modes
                    # Only the trace becomes the call: the other keys give the answer away.
                    call = to_call(f"eva-{file}-{record['id']}", record["trace"])
                    names = frozenset(mode.strip() for mode in modes)
                    yield Rated(file, call, record["expected_rating"], names)


def to_call(call_id: str, trace: list[dict[str, Any]]) -> Call:
    turns: list[dict[str, str]] = []
    tool_calls: list[dict[str, Any]] = []
    for event in trace:
        kind = event["event_type"]
        if kind == "tool_call":
            name, arguments = event["tool_name"], event["params"]
            tool_calls.append(
                {
                    "name": name,
                    "arguments": arguments,
                    "after_turn": len(turns),
                    "status": "unknown",
                }
            )
        elif kind == "tool_response":
            waiting = (
                item
                for item in tool_calls
                if item["name"] == event["tool_name"] and "result" not in item
            )
            result = decoded(event["response"])
            failed = event.get("status") == "error" or result.get("is_error")
            next(waiting).update(result=result, status="error" if failed else "ok")
        elif event["utterance"].strip():
            speaker = "agent" if kind == "agent_utterance" else "caller"
            turns.append({"speaker": speaker, "text": event["utterance"]})
    return Call.model_validate({"id": call_id, "turns": turns, "tool_calls": tool_calls})


def eva_rubric() -> Rubric:
    rubric = load_rubric("airline")
    data = rubric.model_dump(mode="json")
    data.update(name="eva-airline", tools=TOOLS, fields={"record": ["confirmation_number"]})
    data["facts"] = {
        "company": "SkyWay Airlines",
        "prices": [{"name": name, "amount": amount} for name, amount in FEES.items()],
        "rules": [
            "Find the reservation by confirmation number and last name before anything else.",
            "Explain what a change will cost, and get a clear yes, before writing it.",
        ],
    }
    return Rubric.model_validate(data)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    try:
        rated = list(read_eva(options.data))
    except OSError as error:
        parser.error(str(error))

    labels = [
        (item.call.id, criterion, "fail" if fails else "pass", "", AUTHOR)
        for item in rated
        for criterion, fails in item.labels.items()
    ]
    files = {
        "calls.jsonl": "".join(f"{json.dumps(item.call.to_json())}\n" for item in rated),
        "labels.csv": "".join(
            csv_lines(("call_id", "criterion", "label", "turns", "author"), labels)
        ),
        "rubric.yaml": yaml.safe_dump(
            eva_rubric().model_dump(mode="json", exclude_defaults=True), sort_keys=False
        ),
    }
    options.out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (options.out / name).write_text(text, encoding="utf-8", newline="")
    print(f"Wrote {len(rated)} calls and {len(labels)} labels to {options.out}")


if __name__ == "__main__":
    main()
