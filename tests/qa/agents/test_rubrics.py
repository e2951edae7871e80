import pytest
from django.core.exceptions import PermissionDenied

from qa.agents.judges import current_judge
from qa.agents.services import get_agent, save_rubric
from scoring.errors import InputError


def edited(agent, old, new):
    text = agent.current_rubric().text
    assert old in text
    return text.replace(old, new, 1)


def test_an_edit_adds_a_version_and_the_same_text_does_not(agent, admin):
    text = edited(agent, "task: 35", "task: 30")
    save_rubric(agent=agent, text=text, user=admin)
    save_rubric(agent=agent, text=text.replace("\n", "\r\n"), user=admin)
    assert [version.rubric.weights["task"] for version in agent.rubric_versions.all()] == [30, 35]


def test_an_edit_of_a_stale_version_is_refused(agent, admin):
    mine, theirs = (edited(agent, "task: 35", f"task: {weight}") for weight in (30, 20))
    save_rubric(agent=agent, text=theirs, user=admin, based_on=1)
    with pytest.raises(InputError, match="Version 2 was saved while you were editing"):
        save_rubric(agent=agent, text=mine, user=admin, based_on=1)


def test_a_reviewer_cannot_edit_the_rubric(agent, reviewer):
    with pytest.raises(PermissionDenied):
        save_rubric(agent=agent, text=edited(agent, "task: 35", "task: 30"), user=reviewer)


def test_a_new_price_keeps_the_judge_version(agent):
    judge = current_judge(agent)
    save_rubric(agent=agent, text=edited(agent, "amount: 89", "amount: 99"), user=None)
    assert current_judge(agent) == judge


def test_an_unknown_agent_is_refused_with_the_known_ones(agent):
    with pytest.raises(InputError, match=r"no agent 'nope'\. The agents are: default"):
        get_agent("nope")
