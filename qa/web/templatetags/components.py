"""Tags and filters that every template has."""

import difflib
import json
import re
from collections.abc import Collection
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from django import template
from django.conf import settings
from django.template import Context
from django.urls import reverse
from django.utils.dateformat import format as format_date
from django.utils.html import escape
from django.utils.safestring import SafeString

from qa.agents.models import Agent, agent_names
from qa.calls.fields import fields_of
from qa.insights.models import Pattern
from qa.reviews import comments
from qa.web import timeline
from scoring import figures
from scoring.call import Call
from scoring.rubric import Rubric
from scoring.tools import decoded

if TYPE_CHECKING:
    from jinja2 import Environment

register = template.Library()

NOTHING = "–"
_TONES = {
    "good": "excellent good success pass confirmed accepted protected verified written better",
    "warn": "acceptable poor warning incomplete unsure inconclusive quarantined confounded unknown",
    "bad": "failed error fail block rejected suspended regressed not_fixed not_written worse",
    "info": "info open traded looks_better looks_worse",
}
_TONE_OF = {word: tone for tone, words in _TONES.items() for word in words.split()}


@register.filter
def tone(state: object) -> str:
    """The colour class for a band, verdict or other state; none for a neutral one."""
    return _TONE_OF.get(str(state), "")


@register.filter
def words(name: object) -> str:
    """`not_enough_evidence` as "Not enough evidence"."""
    text = re.sub(r"\bcrm\b", "CRM", str(name or "").replace("_", " "))
    return text[:1].upper() + text[1:]


@register.filter
def own_fields(call: Call) -> list[str]:
    """Each as "Clinic: Northside"."""
    fields = fields_of({"variables": call.variables, "metadata": call.metadata})
    return [f"{words(name)}: {value}" for name, value in fields.items()]


@register.filter
def with_code(message: str) -> SafeString:
    """A message that is also printed in terminals, with its `commands` set as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(message)))


@register.filter
def criterion_title(name: str, rubric: Rubric) -> str:
    return rubric.title_of(name)


@register.filter
def pattern_title(pattern: Pattern, rubric: Rubric) -> str:
    return pattern.title(rubric)


@register.filter
def score(value: float | str | None) -> str:
    return f"{value:.1f}" if isinstance(value, int | float) else NOTHING


@register.filter
def signed(change: float | str | None) -> str:
    """A change in points. One that rounds to nothing has no sign."""
    if not isinstance(change, int | float):
        return NOTHING
    return f"{change:+.1f}" if round(change, 1) else "0.0"


@register.filter
def percent(share: float | str | None, places: int = 0) -> str:
    return f"{share:.{places}%}" if isinstance(share, int | float) else "undefined"


@register.filter
def clock(elapsed_s: float | None) -> str:
    return figures.clock(elapsed_s) or NOTHING


@register.filter
def business_time(moment: datetime, rubric: Rubric) -> str:
    """A moment on the business's own clock, which is the one that callers speak of."""
    return format_date(rubric.facts.local(moment), "D j M Y, H:i T")


@register.filter
def pretty_json(value: Any) -> str:
    value = decoded(value)
    return value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)


@register.inclusion_tag("components/nav_link.html", takes_context=True)
def nav_link(
    context: Context, name: str, label: str, icon: str, is_new: bool = False
) -> dict[str, Any]:
    match = context["request"].resolver_match
    section = context.get("section") or (match.namespaces[0] if match and match.namespaces else "")
    return {
        "name": name,
        "label": label,
        "icon": icon,
        "is_new": is_new,
        "is_current": name.split(":")[0] == section,
    }


@register.inclusion_tag("components/agent_picker.html")
def agent_picker(agent: Agent) -> dict[str, Any]:
    return {"agent": agent, "agents": agent_names()}


@register.inclusion_tag("components/diff.html")
def diff(before: str, after: str) -> dict[str, Any]:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    # The first three lines name the files and open the first hunk.
    return {"lines": list(lines)[3:]}


@register.simple_tag
def rows(name: str, **context: Any) -> SafeString:
    """A template of templates/rows. These are in Jinja, which is far quicker over a long loop."""
    return SafeString(_jinja().get_template(f"{name}.html").render(context))


@cache
def _jinja() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(settings.CALLQA_ASSETS / "templates" / "rows")
    environment = Environment(loader=loader, autoescape=True, auto_reload=settings.DEBUG)
    environment.filters.update(register.filters)
    return environment


@register.simple_tag
def transcript(
    call: Call,
    rubric: Rubric,
    turns: Collection[int] = (),
    tool_calls: Collection[int] = (),
    prefix: str = "",
    key: int | None = None,
) -> SafeString:
    """`turns` and `tool_calls` are lit up. `prefix` keeps ids apart when a page has two.

    With the stored call's `key`, each turn links to those like it.
    """
    return rows(
        "transcript",
        entries=timeline.timeline(call, rubric, turns, tool_calls),
        prefix=prefix,
        like_url=key and not call.transcript_withheld and f"{reverse('calls:list')}?like={key}",
        withheld=call.transcript_withheld,
    )


@register.filter
def unreached(comment: Any) -> list[str]:
    """For a comment of `comments_on`, which says whom it mentions."""
    return comments.unreached(comment, comment.mentioned)
