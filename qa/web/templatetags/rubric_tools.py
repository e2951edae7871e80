from typing import Any

from django import template

from qa.agents.models import Agent
from qa.calls import unknown_tools as unknown
from qa.web.rubric.tools import meanings

register = template.Library()


@register.inclusion_tag("rubric/unknown_tools.html")
def unknown_tools(agent: Agent) -> dict[str, Any]:
    """For an admin: the tools to map, with a form. It shows nothing if there are none."""
    rubric = agent.current_rubric().rubric
    return {
        "agent": agent,
        "tools": unknown.unknown_tools(agent, rubric),
        "meanings": meanings(rubric),
    }
