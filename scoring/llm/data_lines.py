"""Other people's words, made safe to place between the tags of a prompt."""

import json


def data_line(value: object) -> str:
    """JSON with no angle bracket or line break in it, so no words can close a tag or add a turn."""
    text = json.dumps(value, ensure_ascii=False)
    return text.translate({ord(mark): f"\\u{ord(mark):04x}" for mark in "<>\x85\u2028\u2029"})


def tagged(**parts: object) -> str:
    return "\n".join(f"<{tag}>{data_line(value)}</{tag}>" for tag, value in parts.items())
