"""Fetch the public data that the other benchmarks take as DATA.

    python -m benchmarks.fetch_data DATA

Each source is taken from GitHub at a fixed commit, and cut down to the measured sample. Its licence
is saved beside it, and DATA/README.md gives the credits. docs/figures.md#the-public-data says which
parts of the measured sample are not fetched.
"""

import argparse
import csv
import json
import sys
from collections import Counter
from collections.abc import Callable, Container, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import httpx2

GITHUB = "https://raw.githubusercontent.com"
AIRLINE_TASKS = range(1, 48, 2)
EVA_IDS = {
    "faithfulness": (
        "9 10 11 12 14 15 17 19 21 22 30 31 32 34 47 55 57 62 63 64 66 67 70 71 72 73 74 75 76 "
        "77 79 80 83 84 85 87 91 93 94 95 97 98 100 101 102 103 104 105 108 109 110 111 118 119"
        " 122 123 124 131 133 135 136 143 144"
    ),
    "conversation_progression": (
        "7 14 15 17 18 19 20 23 25 26 28 29 30 31 34 36 44 45 46 47 49 51 52 55 60 61 65 68 69 "
        "76 85 88 89 90 96 97 98 102 104 107 108 112 113 115 116 119 120 121 127 128 129 130 "
        "131 133 136 146 148 150 151 154"
    ),
}
SGD_FILES = (1, 4, 8, 16, 23, 24, 26, 27, 28, 29, 30, 32, 39, 40, 41)
SGD_SERVICES = (
    "Banks_1 Buses_1 Buses_2 Calendar_1 Events_1 Events_2 Flights_1 Homes_1 Hotels_1 Hotels_2 "
    "Hotels_3 RentalCars_1 RentalCars_2 Restaurants_1 Services_1 Services_2 Services_3"
)
SGD_CALLS_A_SERVICE = 25

Json = dict[str, Any]
Get = Callable[[str], str]
"""The text of a file in a source's repository."""
Files = Iterator[tuple[str, str]]


class Source(NamedTuple):
    folder: str
    repository: str
    commit: str
    credit: str
    files: Callable[[Get], Files]
    licence: str = "MIT"


def tau_runs(path: str, tasks: Container[int], get: Get) -> Files:
    runs = [run for run in json.loads(get(path)) if run["task_id"] in tasks]
    yield Path(path).name, json.dumps(runs)


def tau2_runs(get: Get) -> Files:
    data = json.loads(
        get(
            "web/leaderboard/public/submissions/claude-sonnet-4-5_aide-platform_2025-10-31/"
            "trajectories/claude-sonnet-4-5_airline_default_gpt4.1_1trials.json"
        )
    )
    for part, key in (("tasks", "id"), ("simulations", "task_id")):
        data[part] = [item for item in data[part] if int(item[key]) in AIRLINE_TASKS]
    yield "airline-claude-sonnet-4-5.json", json.dumps(data)


def eva_ratings(get: Get) -> Files:
    for name, ids in EVA_IDS.items():
        lines = get(f"docs/metrics/judge_validation_datasets/{name}.jsonl").split("\n")
        kept = (line for line in lines if line and str(json.loads(line)["id"]) in ids.split())
        yield f"{name}.jsonl", "".join(f"{line}\n" for line in kept)


def sgd_calls(get: Get) -> Files:
    """Each service's first dialogues that use no other service, and make a write."""
    writes = {
        (service["service_name"], intent["name"])
        for service in json.loads(get("train/schema.json"))
        for intent in service["intents"]
        if intent["is_transactional"]
    }
    wanted = Counter(dict.fromkeys(SGD_SERVICES.split(), SGD_CALLS_A_SERVICE))
    lines = []
    for number in SGD_FILES:
        for dialogue in json.loads(get(f"train/dialogues_{number:03}.json")):
            service, *others = dialogue["services"]
            call = sgd_call(dialogue, writes)
            if wanted[service] and not others and call["metadata"]["writes"]:
                wanted[service] -= 1
                lines.append(f"{json.dumps(call)}\n")
    yield "calls.jsonl", "".join(lines)


def sgd_call(dialogue: Json, writes: Container[tuple[str, str]]) -> Json:
    """The source has no result for a write that failed, so that one is our own wrapping."""
    turns, tool_calls, labels = [], [], []
    for number, turn in enumerate(dialogue["turns"], 1):
        speaker = "caller" if turn["speaker"] == "USER" else "agent"
        turns.append({"speaker": speaker, "text": turn["utterance"]})
        for frame in (frame for frame in turn["frames"] if "service_call" in frame):
            name, rows = frame["service_call"]["method"], frame["service_results"][:3]
            tool_call = {
                "name": name,
                "arguments": frame["service_call"]["parameters"],
                "after_turn": number - 1,
                "result": rows,
            }
            tool_calls.append(tool_call)
            if (frame["service"], name) in writes:
                failed = any(action["act"] == "NOTIFY_FAILURE" for action in frame["actions"])
                says = "failed" if failed else "done"
                labels.append({"tool_call": len(tool_calls), "turn": number, "agent_says": says})
                if failed:
                    refusal = {"error": "unavailable", "alternatives": rows}
                    tool_call.update(result=refusal, status="error")
    return {
        "id": f"train-{dialogue['dialogue_id']}",
        "turns": turns,
        "tool_calls": tool_calls,
        "metadata": {"service": dialogue["services"][0], "writes": labels},
    }


SOURCES = (
    Source(
        "tau-bench/tau1",
        "sierra-research/tau-bench",
        "59a200c6d575d595120f1cb70fea53cef0632f6b",
        "Shunyu Yao, Noah Shinn, Pedram Razavi and Karthik Narasimhan (Sierra)",
        partial(tau_runs, "historical_trajectories/gpt-4o-airline.json", AIRLINE_TASKS),
    ),
    Source(
        "tau-bench/tau2",
        "sierra-research/tau2-bench",
        "921a1cb8ca8af2c753d24aa5c3978ec2ac835956",
        "Victor Barres, Honghua Dong, Soham Ray, Xujie Si and Karthik Narasimhan (Sierra); "
        "run by Shivani Bokadia",
        tau2_runs,
    ),
    Source(
        "tau-bench/neo",
        "yiphei/new-tau-bench",
        "49e8632",
        "Yifei Yan",
        partial(
            tau_runs,
            "historical_trajectories/neo-test-airline.json",
            (1, 3, 11, 15, 17, 19, 21, 23, 25, 27, 41, 43, 47),
        ),
    ),
    Source(
        "tau-bench/agentrx",
        "microsoft/AgentRx",
        "f228165bfec60a801fd5fedd9d8ffe0f9de0c69d",
        "Shraddha Barke, Arnav Goyal, Alind Khare, Avaljot Singh, Suman Nath and Chetan Bansal "
        "(Microsoft)",
        partial(tau_runs, "data/tau_retail/tau_dataset_full.json", range(1, 100, 2)),
    ),
    Source("eva", "ServiceNow/eva", "997ae97", "The EVA team at ServiceNow", eva_ratings),
    Source(
        "sgd",
        "google-research-datasets/dstc8-schema-guided-dialogue",
        "e852981ae34990f4358979625854259302feaa78",
        "Abhinav Rastogi, Xiaoxue Zang, Srinivas Sunkara, Raghav Gupta and Pranav Khaitan "
        "(Google), and their crowd workers",
        sgd_calls,
        "CC BY-SA 4.0",
    ),
)


def fetch(source: Source, data: Path, client: httpx2.Client) -> None:
    """Nothing of a source is saved without all of it, and its licence."""

    def get(path: str) -> str:
        return client.get(f"{source.repository}/{source.commit}/{path}").raise_for_status().text

    try:
        licence = get("LICENSE")
    except httpx2.HTTPStatusError:
        licence = get("LICENSE.txt")
    files = {"LICENSE": licence, **dict(source.files(get))}
    (data / source.folder).mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (data / source.folder / name).write_text(text, encoding="utf-8")


def tabulate_rewards(data: Path) -> None:
    """The one run whose pass rates the gate's simulation draws on."""
    if not (path := data / "tau-bench/tau1/gpt-4o-airline.json").exists():
        return
    with (data / "tau-bench/rewards.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["benchmark", "run", "task_id", "trial", "reward"])
        runs = json.loads(path.read_text(encoding="utf-8"))
        for run in sorted(runs, key=lambda run: (run["task_id"], run["trial"])):
            rows.writerow(["tau1-airline", "gpt-4o", run["task_id"], run["trial"], run["reward"]])


def credits_page() -> str:
    rows = (
        f"| `{s.folder}/` | {s.repository} at {s.commit[:7]} | {s.credit} | {s.licence} |"
        for s in SOURCES
    )
    return (
        "# Public data\n\nOther people made and labelled these samples. Each folder holds its "
        "licence. The records are as published, except that `sgd/` is converted to callqa's call "
        "format, with results cut to three rows and failed writes marked as errors.\n\n"
        "| Folder | On GitHub | By | Licence |\n|---|---|---|---|\n" + "\n".join(rows) + "\n"
    )


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", metavar="DATA", type=Path, help="a folder outside the checkout")
    parser.add_argument("--mirror", metavar="URL", default=GITHUB, help="default: %(default)s")
    options = parser.parse_args(arguments)
    options.data.mkdir(parents=True, exist_ok=True)
    (options.data / "README.md").write_text(credits_page(), encoding="utf-8")
    status = 0
    with httpx2.Client(base_url=options.mirror, timeout=60, follow_redirects=True) as client:
        for source in SOURCES:
            try:
                fetch(source, options.data, client)
                print(f"{source.folder}: {source.credit}. {source.licence}.")
            except (httpx2.HTTPError, ValueError, KeyError) as error:
                print(f"{source.folder} was not fetched: {error!r}", file=sys.stderr)
                status = 1
    tabulate_rewards(options.data)
    return status


if __name__ == "__main__":
    sys.exit(main())
