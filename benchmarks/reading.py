"""How fast calls are read, and whether tau-bench's conversations come through whole.

    python -m benchmarks.reading [DATA]

DATA holds tau-bench/. Its conversations are counted again here from the raw JSON, without the
reader. Exits 1 if any turn or tool call differs, or if two conversations share an id.
"""

import argparse
import io
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

from scoring.call import Call
from scoring.formats import read_calls

CALLS = 20_000
SAMPLES = (
    *("vendors/elevenlabs_booked_tool_retry", "vendors/retell_call_analyzed"),
    *("vendors/vapi_end_of_call_report", "exports/livekit-history", "exports/bland-call"),
    *("exports/openai-agents-tool-exception", "exports/vapi-transcript-only"),
)


def calls_a_second() -> float:
    words = "Tomorrow at eight works for me, thank you very much."
    turns = [
        {"speaker": ("agent", "caller")[n % 2], "text": words, "at_s": n * 4, "latency_ms": 800}
        for n in range(20)
    ]
    tool = {"name": "create_job", "after_turn": 2, "arguments": {"a": 1}, "result": {"job_id": 1}}
    call = {
        "id": "c",
        "started_at": "2026-07-14T16:00:00Z",
        "turns": turns,
        "tool_calls": [tool] * 2,
    }
    return rate(call, CALLS)


def rate(record: object, copies: int) -> float:
    file = io.BytesIO(f"{json.dumps(record)}\n".encode() * copies)
    start = time.process_time()
    return sum(isinstance(item, Call) for item in read_calls(file)) / (time.process_time() - start)


def is_whole(call: Call, messages: list[dict[str, Any]]) -> bool:
    speech = (m["content"] or "" for m in messages if m["role"] in ("user", "assistant"))
    spoken = [text for raw in speech if (text := re.sub("###[A-Z-]+###", "", raw).strip())]
    names = [t.get("function", t)["name"] for m in messages for t in m.get("tool_calls") or ()]
    errors = [(m["content"] or "").startswith("Error") for m in messages if m["role"] == "tool"]
    return (
        spoken == [turn.text for turn in call.turns]
        and names == [tool.name for tool in call.tool_calls or ()]
        and errors == [tool.status == "error" for tool in call.tool_calls or ()]
    )


def check_tau_bench(folder: Path) -> bool:
    whole: list[Call] = []
    total = 0
    for path in sorted(folder.glob("*/*.json")):
        document = json.loads(path.read_bytes())
        records = document["simulations"] if isinstance(document, dict) else document
        logs = [log for record in records if (log := record.get("traj") or record.get("messages"))]
        total += len(logs)
        for call, log in zip(read_calls(path), logs, strict=False):
            if isinstance(call, Call) and is_whole(call, log):
                whole.append(call)
    ids = {call.id for call in whole}
    print(
        f"{len(whole)} of {total} conversations whole, with {len(ids)} ids, "
        f"{sum(len(call.turns) for call in whole):,} turns and "
        f"{sum(len(call.tool_calls or ()) for call in whole):,} tool calls"
    )
    return 0 < total == len(ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", nargs="?", type=Path)
    data = parser.parse_args().data
    print(f"{calls_a_second():,.0f} calls a second of processor time (20 turns, 2 tool calls)")
    for name in SAMPLES:
        record = json.loads(Path(f"tests/fixtures/{name}.json").read_text())
        print(f"{rate(record, CALLS // 10):,.0f} of {name} ({len(json.dumps(record)):,} bytes)")
    if data and not check_tau_bench(data / "tau-bench"):
        sys.exit(1)


if __name__ == "__main__":
    main()
