"""Filling an empty installation with the demo, through the services that real calls meet."""

from random import Random

from django.db.models import F
from django.utils import timezone

from qa.accounts.models import Role, User
from qa.agents.models import DEFAULT_AGENT, Agent
from qa.agents.services import ensure_default_agent, get_agent, save_rubric
from qa.calls.scoring import score_all_due
from qa.calls.storing import store_calls
from qa.demo.calls import demo_calls, release_times
from qa.demo.fixes import follow_fixes
from qa.demo.labels import construct_labels
from qa.demo.releases import gate_releases
from qa.demo.reviews import construct_reviews
from qa.demo.scenarios import store_suite
from qa.demo.state import Demo
from scoring.example import RUBRIC_FILE
from scoring.judges.local.model import sentence_model
from scoring.rubric_text import RubricText

AUTHOR = "constructed"


def import_and_score(demo: Demo) -> None:
    calls = [item.call for item in demo.calls.values()]
    store_calls(agent=demo.agent, calls=calls, bulk=True, draw=Random(0).random)
    demo.agent.calls.update(arrived_at=F("started_at"))
    score_all_due(demo.agent)


def load_demo(admin: User) -> Demo:
    ensure_default_agent()
    agents = Agent.objects.filter(slug=DEFAULT_AGENT)
    usual_share = agents.get().second_audit_share
    # The local judge even if there is a key: looking at a demo must cost nothing. And no second
    # audits while loading, because that draw is not seeded.
    agents.update(name="Juniper Creek", judge_kind="local", second_audit_share=0)
    rubric = RubricText.load(str(RUBRIC_FILE))
    save_rubric(agent=agents.get(), text=rubric, user=None, note="The example company")
    now = timezone.now()
    demo = Demo(
        admin=admin,
        author=User.objects.create_user(AUTHOR, role=Role.REVIEWER),
        agent=get_agent(DEFAULT_AGENT),
        now=now,
        calls={item.call.id: item for item in demo_calls(now)},
        released_at=release_times(now),
    )
    import_and_score(demo)
    construct_reviews(demo)
    construct_labels(demo)
    store_suite(demo)
    if sentence_model():  # Without it no gate can pass, so there is nothing to release or verify.
        gate_releases(demo)
        follow_fixes(demo)
    agents.update(second_audit_share=usual_share)
    User.objects.filter(pk=demo.author.pk).update(is_active=False)
    return demo
