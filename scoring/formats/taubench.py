"""Result files of tau-bench and tau2-bench: a chat log for each task and trial.

`task_id`, `trial` and `reward` go in `metadata`. Markers such as `###STOP###` give the ending.
"""

import re
from typing import Any

from scoring.call import Call, EndReason
from scoring.fingerprint import fingerprint
from scoring.formats import chat
from scoring.formats.builder import CallBuilder
from scoring.formats.payload import Payload, under

HANDOFF_TOOL = "transfer_to_human_agents"
_MARKER = re.compile(r"###(STOP|TRANSFER|OUT-OF-SCOPE)###")


class Simulation(Payload):
    id: str = ""
    task_id: int | str
    trial: int = 0
    messages: list[dict[str, Any]] = under("traj", "messages", default=...)
    reward: float | None = under("reward", "reward_info.reward")
    duration: float | None = None
    start_time: str = ""
    termination_reason: str = ""
    model: str = under("info.agent_info.llm", default="")


def recognises(data: dict[str, Any]) -> bool:
    return "task_id" in data and ("traj" in data or {"messages", "reward_info"} <= data.keys())


def simulations_in(results: dict[str, Any]) -> list[Any]:
    """The records of a tau2 file, each with the header that names the agent's model."""
    return [
        {**record, "info": results.get("info")} if isinstance(record, dict) else record
        for record in results["simulations"]
    ]


def read(data: dict[str, Any]) -> Call:
    run = Simulation.model_validate(data)
    # In some domains the simulated customer has tools too. They are not the agent's doing.
    messages = [
        # A run's timestamps are of the simulation, and say nothing of a caller's wait.
        message | {"timestamp": None}
        for message in run.messages
        if message.get("requestor") != "user"
    ]
    marker = ""
    for message in messages:
        role, content = message.get("role"), str(message.get("content"))
        if role == "user":
            message["tool_calls"] = []
        if role in ("user", "assistant") and (found := _MARKER.search(content)):
            marker, message["content"] = found[0], _MARKER.sub("", content)
    draft = chat.transcribe(messages, flags_errors=True)
    draft.records_tools = True
    prompts = [message.get("content") for message in messages if message.get("role") == "system"]
    # Task and trial numbers repeat in every run, so only the content tells two runs apart.
    turns = [{"speaker": turn["speaker"], "text": turn["text"]} for turn in draft.turns]
    content = fingerprint(turns, draft.tool_calls, prompts, run.reward)
    # There is no `started_at`: the conversation is set on a fixed day, not on the day of the run.
    return draft.finish(
        id=run.id or f"tau-{run.task_id}-{run.trial}-{content[:12]}",
        duration_s=run.duration,
        agent_version=run.model,
        ended=run.termination_reason or marker,
        end_reason=_ending(draft, run.termination_reason, marker),
        metadata={
            "source": "tau-bench",
            "task_id": run.task_id,
            "trial": run.trial,
            "reward": run.reward,
            "simulated_at": run.start_time,
        },
    )


def _ending(draft: CallBuilder, termination: str, marker: str) -> EndReason | None:
    if termination not in ("", "user_stop"):
        return None
    last_tool = draft.tool_calls[-1] if draft.tool_calls else {}
    if last_tool.get("name") == HANDOFF_TOOL and last_tool["status"] == "ok":
        return EndReason.TRANSFERRED
    # The simulator also writes ###TRANSFER### when a transfer was promised and never made.
    return EndReason.CALLER_HUNG_UP if marker else None
