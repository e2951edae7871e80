from qa.accounts.models import User
from qa.agents.judges import current_judge
from qa.demo.load import AUTHOR, load_demo
from qa.gold.measurement import measure
from qa.gold.models import GoldLabel
from qa.reviews.models import Finding, Review
from qa.reviews.queue import Queue
from scoring.scorecard import BANDS


def test_demo_is_scored_and_partly_reviewed_and_leaves_a_queue(admin):
    demo = load_demo(admin)

    assert 280 <= demo.agent.calls.live().count() <= 330
    assert not demo.agent.calls.filter(status="pending").exists()
    progress = Queue(admin).progress()
    assert progress.flagged >= 2
    assert progress.audits >= 2
    assert {review.reviewer.username for review in Review.objects.all()} == {AUTHOR}
    assert not User.objects.get(username=AUTHOR).is_active
    assert Finding.objects.filter(deduction=None).exists()
    statuses = {each.status for each in measure(current_judge(demo.agent)).required}
    assert statuses == {"accepted", "not_enough_evidence"}
    scored = demo.agent.calls.live().filter(status="scored")
    assert set(scored.values_list("band", flat=True)) == set(BANDS)
    assert scored.filter(partly_checked=True).count() < scored.count() / 4
    assert not GoldLabel.objects.filter(constructed=False).exists()
    verdicts = dict(demo.agent.fixes.values_list("pattern__criterion", "verdict"))
    assert verdicts == {"wrong_write": "verified", "invented_price": "regressed"}
    assert {each.version: each.is_gated for each in demo.agent.deployments.all()} == {
        "v2": True,
        "v3": False,
    }


def test_demo_loads_without_the_sentence_model(admin, monkeypatch, tmp_path):
    monkeypatch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))

    demo = load_demo(admin)

    assert demo.agent.calls.live().filter(band="partly_checked").exists()
    assert not demo.agent.deployments.exists()
