from typing import Any

from django import template
from django.template.defaultfilters import floatformat

from qa.agents.models import Agent
from qa.calls.survey import unlisted_tools
from scoring.facts import Price

register = template.Library()


@register.inclusion_tag("rubric/unknown_tools.html")
def unknown_tools(agent: Agent) -> dict[str, Any]:
    """For an admin: the tools to confirm. It shows nothing if there are none."""
    return {"agent": agent, "tools": unlisted_tools(agent, agent.current_rubric().rubric)}


@register.filter
def price(listed: Price) -> str:
    amounts = (listed.amount,) if listed.up_to is None else (listed.amount, listed.up_to)
    figures = " to ".join(floatformat(amount, "-2g") for amount in amounts)
    return f"{figures} {listed.currency or ''}".strip()
