"""What was said of a criterion holds only for the wording that it was said under."""

from qa.agents.models import Agent
from scoring.fingerprint import fingerprint
from scoring.rubric import Rubric


def wording_of(rubric: Rubric, criterion: str) -> str:
    """Names what a label answered. Wrapping the same words differently does not change it."""
    return fingerprint(rubric.criteria[criterion].wording.split())


def meanings(agent: Agent, rubric: Rubric) -> dict[str, set[str]]:
    """For each criterion, the wordings whose labels hold under this rubric."""
    valid = {name: {wording_of(rubric, name)} for name in rubric.criteria}
    for rewording in agent.rewordings.filter(criterion__in=valid).order_by("-id"):
        if rewording.wording in valid[rewording.criterion]:
            valid[rewording.criterion].update(rewording.earlier)
    return valid


def outdated_teaching(agent: Agent, rubric: Rubric) -> dict[str, str]:
    """The criteria on which its judge's examples and lessons no longer hold, as then worded."""
    if not ((agent.judge_examples or agent.judge_lesson_set_id) and agent.judge_taught_under):
        return {}
    then, valid = agent.judge_taught_under.rubric, meanings(agent, rubric)
    wordings = {name: wording_of(then, name) for name in then.criteria}
    return {name: was for name, was in wordings.items() if was not in valid.get(name, ())}
