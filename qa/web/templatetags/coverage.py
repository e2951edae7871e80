from typing import Any

from django import template

from qa.accounts.models import User
from qa.agents.models import Agent
from qa.web.coverage import main_step, step_for, unchecked_by_cause
from scoring.coverage import BASES
from scoring.rubric import Rubric
from scoring.scorecard import Basis, Scorecard

register = template.Library()


@register.inclusion_tag("coverage/summary.html")
def coverage(scorecard: Scorecard, rubric: Rubric, agent: Agent, user: User) -> dict[str, Any]:
    """Rows for a `dl.facts`: how many checks were made, and the step that would add most."""
    return {"scorecard": scorecard, "step": main_step(scorecard, rubric, agent, user)}


@register.inclusion_tag("coverage/unchecked.html")
def unchecked(scorecard: Scorecard, rubric: Rubric, agent: Agent, user: User) -> dict[str, Any]:
    return {
        "scorecard": scorecard,
        "causes": unchecked_by_cause(scorecard, rubric),
        "tools_url": step_for("unknown_tool", agent, user).url,
    }


@register.filter
def basis_words(basis: Basis) -> str:
    return BASES[basis]
