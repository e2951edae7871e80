import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchmarks import fetch_data
from benchmarks.gate_rules import read_tasks
from scoring.formats import read_calls


def dialogue(number, *acts, services=("Hotels_1",), method="ReserveHotel"):
    turns = []
    for act in acts:
        frame = {
            "service": services[0],
            "actions": [{"act": act}],
            "service_call": {"method": method, "parameters": {"nights": "2"}},
            "service_results": [{"room": str(room)} for room in range(5)],
        }
        turns += [
            {"speaker": "USER", "utterance": "Book it.", "frames": [{"service": services[0]}]},
            {"speaker": "SYSTEM", "utterance": act, "frames": [frame]},
        ]
    return {"dialogue_id": f"1_{number:05}", "services": services, "turns": turns}


@pytest.fixture
def mirror(tmp_path):
    """Constructed files in the published shapes, for three of the sources."""
    intents = [
        {"name": "ReserveHotel", "is_transactional": True},
        {"name": "SearchHotel", "is_transactional": False},
    ]
    runs = [{"task_id": t, "trial": n, "reward": float(n)} for n in (0, 1) for t in (0, 1, 3, 49)]
    published = {
        "tau-bench/tau1": {"LICENSE": "MIT", "historical_trajectories/gpt-4o-airline.json": runs},
        "eva": {"LICENSE": "MIT"}
        | {
            f"docs/metrics/judge_validation_datasets/{name}.jsonl": '{"id": 1}\n{"id": 14}\n'
            for name in fetch_data.EVA_IDS
        },
        "tau-bench/neo": {"LICENSE": "MIT"},
        "sgd": {f"train/dialogues_{number:03}.json": [] for number in fetch_data.SGD_FILES}
        | {
            "LICENSE.txt": "Share alike",
            "train/schema.json": [{"service_name": "Hotels_1", "intents": intents}],
            "train/dialogues_001.json": [
                dialogue(0, "OFFER", method="SearchHotel"),
                dialogue(1, "NOTIFY_SUCCESS", services=("Hotels_1", "Banks_1")),
                *(dialogue(n, "NOTIFY_FAILURE", "NOTIFY_SUCCESS") for n in range(2, 40)),
            ],
        },
    }
    for source in fetch_data.SOURCES:
        for name, content in published.get(source.folder, {}).items():
            path = tmp_path / "github" / source.repository / source.commit / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "github")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_samples_arrive_with_their_licences_and_a_missing_source_is_named(mirror, tmp_path, capsys):
    data = tmp_path / "data"

    assert fetch_data.main([str(data), "--mirror", mirror]) == 1

    assert "tau-bench/neo was not fetched" in capsys.readouterr().err
    assert not (data / "tau-bench/neo").exists()
    assert read_tasks(data) == [(1, 2), (1, 2)]
    assert (data / "eva/faithfulness.jsonl").read_text() == '{"id": 14}\n'
    assert (data / "sgd/LICENSE").read_text() == "Share alike"
    assert "Abhinav Rastogi" in (data / "README.md").read_text()
    calls = list(read_calls(data / "sgd/calls.jsonl"))
    assert [call.id for call in calls] == [f"train-1_{n:05}" for n in range(2, 27)]
    failed, done = calls[0].tool_calls
    assert (failed.status, done.status, done.after_turn, len(done.result)) == ("error", "ok", 3, 3)
    assert calls[0].metadata["writes"] == [
        {"tool_call": 1, "turn": 2, "agent_says": "failed"},
        {"tool_call": 2, "turn": 4, "agent_says": "done"},
    ]
