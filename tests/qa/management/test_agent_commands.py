import pytest
from django.core.management import CommandError, call_command

from qa.agents.models import Agent
from tests.support.calls import false_booking, store


def test_add_agent_takes_a_shipped_rubric_by_name(db):
    call_command("add_agent", "air", "--rubric", "airline")
    assert Agent.objects.get(name="air").current_rubric().rubric.name == "airline"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["default"], "already exists"),
        (["two words"], "slug: Enter a valid"),
        (["air", "--rubric", "airlines"], "neither a file nor one of: general, airline"),
    ],
)
def test_add_agent_refuses_with_the_cause(db, arguments, cause):
    with pytest.raises(CommandError, match=cause) as refusal:
        call_command("add_agent", *arguments)
    assert refusal.value.returncode == 2


def test_set_rubric_rescores_only_when_asked(agent, tmp_path):
    call, path = store(false_booking()), tmp_path / "rubric.yaml"
    path.write_text("extends: general\ncriteria: {wrong_write: {cap: 90}}")
    with pytest.raises(CommandError, match=r"rubric.yaml, line \d+: criteria.wrong_write.cap"):
        call_command("set_rubric", path)
    text = agent.current_rubric().text.replace("cap: 40", "cap: 20")
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    for flags, score in (((), call.score), (("--rescore",), 20)):
        call_command("set_rubric", path, *flags)
        call.refresh_from_db()
        assert (agent.current_rubric().number, call.score) == (2, score)
