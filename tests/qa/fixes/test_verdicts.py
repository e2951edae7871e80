from datetime import timedelta

import pytest

from qa.agents.services import save_rubric
from qa.calls.models import Call
from qa.calls.rescoring import rescore
from qa.deployments.models import Deployment
from qa.fixes.services import recurrences
from qa.fixes.tasks import sweep_fixes
from qa.fixes.verdicts import count_again
from scoring.errors import InputError
from tests.support.fixes import Line, counts, gate, gate_on_v1, verdict
from tests.support.jobs import run_now
from tests.support.reviews import audit, review

BEFORE = "x." * 10 + "xxx"
"""Ten failures in twenty calls, and the three that prompt the fix."""


@pytest.fixture
def line(db):
    return Line()


@pytest.fixture
def fix(line, admin):
    line.calls(BEFORE)
    fix = line.fix(admin)
    line.deploy(fix)
    return fix


def test_a_fix_is_verified_at_15_calls_and_regressed_when_the_failure_returns(line, fix, viewer):
    line.calls("." * 14)
    assert (verdict(fix), counts(fix)) == ("too_few", [(10, 20), (0, 14)])
    line.calls(".")
    assert verdict(fix) == "verified"
    verified_at = fix.verdict_at

    line.calls("x" * 14)
    assert (verdict(fix), fix.verdict_at) == ("verified", verified_at)
    assert recurrences(fix, viewer).count() == 14
    line.calls("x")
    assert verdict(fix) == "regressed"

    line.now -= line.every * 25
    line.deploy()
    run_now(sweep_fixes)
    assert verdict(fix) == "regressed"


def test_only_calls_that_the_detector_could_check_are_counted(line, fix, reviewer):
    line.calls("x")
    review(Call.objects.latest("pk"), reviewer, "rejected")
    line.calls("..", tool_calls=None)
    assert counts(fix) == [(10, 20), (1, 1)]


def test_a_call_joins_only_after_its_audit_and_cannot_reopen_a_look(line, fix, reviewer):
    line.calls("xxxx", audit=True)
    drawn = list(Call.objects.filter(drawn_for_audit=True))
    line.calls("." * 15)
    assert (verdict(fix), counts(fix)[1], recurrences(fix, reviewer).count()) == (
        "verified",
        (0, 15),
        0,
    )

    line.agent.second_audit_share = 0
    line.agent.save()
    for call in drawn:
        audit(call, reviewer)
    run_now(sweep_fixes)
    assert (verdict(fix), counts(fix)[1]) == ("verified", (4, 19))


def test_counting_waits_for_an_earlier_call_that_is_not_scored_yet(line, fix, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("qa.calls.storing.queue_scoring", lambda *_, **__: None)
        line.calls("x")
    Call.objects.filter(status="pending").update(scoring_due_at=None)
    line.calls("..")
    assert counts(fix)[1] == (0, 0)


def test_erasing_calls_changes_no_count(line, fix):
    line.calls("x.")
    Call.objects.all().delete()
    run_now(sweep_fixes)
    assert counts(fix) == [(10, 20), (1, 2)]


def test_a_changed_detector_confounds_until_the_calls_are_counted_again(line, fix, admin):
    line.calls("." * 5)
    with pytest.raises(InputError, match="first decision stands"):
        count_again(fix=fix, user=admin)
    text = line.agent.current_rubric().text.replace("Needless escalation", "Idle escalation")
    save_rubric(agent=line.agent, text=text, user=admin)
    line.calls("." * 10)
    assert (verdict(fix), counts(fix)[1]) == ("confounded", (0, 5))

    rescore(agent=line.agent, user=admin)
    count_again(fix=fix, user=admin)
    assert (verdict(fix), counts(fix)) == ("verified", [(10, 20), (0, 15)])


def test_a_new_version_in_the_calls_is_an_ungated_deployment(line, fix):
    line.calls("...", agent_version="v2")
    assert (Deployment.objects.get().version, verdict(fix)) == ("v2", "too_few")

    line.calls("." * 12, agent_version="v3")
    assert [each.method for each in Deployment.objects.all()] == ["seen", "recorded"]
    assert verdict(fix) == "confounded"
    assert "without passing the gate" in fix.sentence


def test_the_earlier_window_starts_after_the_last_ungated_release(line, admin):
    line.calls("....")
    line.deploy()
    line.calls(BEFORE)
    fix = line.fix(admin)
    line.deploy(fix)
    line.calls("." * 15)
    assert (verdict(fix), counts(fix)[0]) == ("verified", (10, 20))


@pytest.mark.parametrize(
    ("after", "expected", "at"), [("x" + "." * 27, "verified", 30), ("x..", "not_fixed", 60)]
)
def test_120_calls_a_month_and_a_release_every_week_get_an_answer(admin, after, expected, at):
    line, a_week = Line(weeks_ago=11, every=timedelta(hours=6)), 28
    line.calls("x")
    fix = line.fix(admin)
    gate_on_v1()
    other_release = gate(fix, admin).candidate
    fix.candidate = None
    fix.save()

    for week in range(4):
        line.deploy(version=f"before-{week}", candidate=other_release)
        line.calls(("x.." * a_week)[:a_week])
    line.deploy(fix, version="fixed")
    for week in range(at // a_week + 1):
        line.calls((after * a_week)[:a_week])
        line.deploy(version=f"after-{week}", candidate=other_release)

    result = fix.comparisons.get().verification
    assert (verdict(fix), result.decided_at) == (expected, at)
    assert all("another gated release" in caveat for caveat in result.caveats)
    assert len(result.caveats) >= 4
