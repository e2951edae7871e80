"""Live calls over time, and fixes for their false confirmations, through the real services."""

from datetime import timedelta

from django.utils import timezone

from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.services import get_agent
from qa.calls.storing import store_calls
from qa.deployments.routes import automation_of, save_automation
from qa.fixes.candidates import send_to_gate
from qa.fixes.deployment_records import record_deployment
from qa.fixes.drafts import save_edit
from qa.fixes.services import open_fix
from qa.fixes.tasks import sweep_fixes
from qa.insights.models import Pattern
from qa.insights.totals import count_all_changes
from qa.scenarios.under_test import set_baseline
from tests.support import github_server as github
from tests.support.calls import booking, false_booking
from tests.support.jobs import run_now
from tests.support.published_prompt import AGENT_ID, PublishedPrompt
from tests.support.scenarios import wren
from tests.support.suite import registered, stored

OLD_RULES, NEW_RULES, BAD_RULES = (wren(name).rules for name in ("v1", "v2", "hasty"))


def tuesday(weeks_on):
    """In opening hours, so that no verdict depends on when the tests run."""
    now = timezone.now()
    day = now + timedelta(days=1 - now.weekday(), weeks=weeks_on)
    return day.replace(hour=16, minute=0, second=0, microsecond=0)


class Line:
    """An agent's phone line, with a clock that every call moves on."""

    def __init__(self, *, weeks_ago=2, every=timedelta(seconds=30)):
        self.agent, self.every, self.count = get_agent("default"), every, 0
        self.now = tuesday(-weeks_ago)

    def calls(self, marks, *, audit=False, **fields):
        """x is a false confirmation, and a dot a clean booking."""
        calls = []
        for mark in marks:
            self.now, self.count = self.now + self.every, self.count + 1
            make = false_booking if mark == "x" else booking
            calls.append(make(f"c-{self.count}", **{"started_at": self.now} | fields))
        store_calls(agent=self.agent, calls=calls, audit_rate=int(audit))
        count_all_changes(self.agent)
        run_now(sweep_fixes)

    def fix(self, owner):
        pattern = Pattern.objects.filter(agent=self.agent, criterion="false_confirmation").first()
        return open_fix(pattern=pattern, owner=owner, hypothesis="It speaks too soon.", user=owner)

    def deploy(self, *fixes, **options):
        self.now += self.every / 2
        return record_deployment(
            agent=self.agent, user=None, live_at=self.now, fixes=fixes, **options
        )


def verdict(fix):
    fix.refresh_from_db()
    return fix.verdict


def counts(fix):
    result = fix.comparisons.get(replaced_at=None).verification
    return [(window.failures, window.calls) for window in (result.before, result.after)]


def gate_on_v1():
    """The smallest suite that can pass `NEW_RULES` and block `BAD_RULES`."""
    set_baseline(under_test=registered("v1"))
    stored("person-requested", safety_critical=False)


def gate(fix, user, rules=NEW_RULES):
    save_edit(fix=fix, prompt=rules, user=user)
    gate_run = send_to_gate(fix=fix, user=user, records_only=True)
    gate_run.refresh_from_db()
    return gate_run


def automate(admin, **chosen):
    automation = automation_of(get_agent("default"))
    automation.owner = admin
    token = chosen.pop("github_token", "")
    for name, value in chosen.items():
        setattr(automation, name, value)
    save_automation(automation=automation, github_token=token, user=admin)


def deploy_to_elevenlabs(server, admin, **chosen):
    agent = get_agent("default")
    link_elevenlabs(agent=agent, agent_id=AGENT_ID, api_key=server.api_key, user=admin)
    automate(admin, route="elevenlabs", **chosen)
    return PublishedPrompt(server, OLD_RULES)


def deploy_to_github(server, admin, **chosen):
    server.commit("main", OLD_RULES)
    file = {"github_repository": github.REPOSITORY, "github_path": github.PATH}
    automate(admin, route="github", github_token=github.TOKEN, **file, **chosen)
