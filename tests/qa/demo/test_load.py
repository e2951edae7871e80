from qa.accounts.models import User
from qa.demo.load import AUTHOR, load_demo
from qa.reviews.models import Finding, Review
from qa.reviews.queue import Queue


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
