"""The system prompt of one run, for the kinds of agent that are a prompt."""

from collections.abc import Mapping

from scoring.regression.agents.protocol import Context


def filled_prompt(context: Context, other_names: Mapping[str, str] | None = None) -> str:
    """`other_names` maps a platform's own variables to `now` and `caller_phone`."""
    now = f"{context.now:%A} {context.now.isoformat(timespec='minutes')}"
    text = "\n\n".join(filter(None, [context.prompt, context.rules]))
    for theirs, ours in (other_names or {}).items():
        text = text.replace(f"{{{{{theirs}}}}}", f"{{{{{ours}}}}}")
    if "{{now}}" not in text:
        text += "\n\nIt is now {{now}}. The caller's number is {{caller_phone}}."
    values = context.settings | {"now": now, "caller_phone": context.caller_phone or "withheld"}
    for name, value in values.items():
        text = text.replace(f"{{{{{name}}}}}", str(value))
    return text
