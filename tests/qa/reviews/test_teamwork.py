"""Assignments, rules, comments, and saved views as queues and alerts."""

import re

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from qa.accounts import team
from qa.agents.models import Agent
from qa.agents.services import create_agent
from qa.alerts.models import Topic
from qa.alerts.watches import watch_view
from qa.calls.models import Call
from qa.privacy.erasure import erase_caller
from qa.privacy.expiry import expire_calls
from qa.reviews import comments
from qa.reviews.assignments import assign
from qa.reviews.audits import reveal
from qa.reviews.models import Assignment, Comment
from qa.reviews.queue import Queue
from qa.reviews.services import undo_review
from qa.reviews.workload import workloads
from qa.worklists import saved_views, share_rules
from qa.worklists.models import ShareRule
from scoring.errors import InputError
from tests.support.alerts import add_channel, sweep_after
from tests.support.calls import booking, false_booking, store
from tests.support.jobs import run_now
from tests.support.reviews import audit, review
from tests.support.users import make_user


def names(calls):
    return sorted(map(str, calls))


def mine(user):
    queue = Queue(user, only="mine")
    return names(queue.flagged()), names(queue.audits())


def save(user, query, name="Mine"):
    return saved_views.save_view(name=name, query=query, is_shared=False, user=user)


def test_an_assigned_call_is_one_persons_until_reviewed_or_handed_back(
    agent, admin, reviewer, viewer
):
    bad, _ = store(false_booking("bad")), store(booking("good"))
    store(false_booking("drawn"), audit=True)
    everything = Call.objects.all()
    with pytest.raises(InputError, match="viewer cannot review"):
        assign(calls=everything, reviewers=[viewer], user=admin)
    assert assign(calls=everything, reviewers=[reviewer], user=admin) == 2
    assert mine(reviewer) == (["bad", "good"], [])
    assert (names(Queue(admin).flagged()), names(Queue(admin).audits())) == ([], ["drawn"])

    saved = review(bad, reviewer)
    assert mine(reviewer) == (["good"], [])
    assert [(row.finished, row.assigned) for row in workloads(agent, admin)] == [(0, 0), (1, 2)]
    undo_review(review=saved, user=reviewer)
    assert mine(reviewer) == (["bad", "good"], [])

    team.limit_user(by=admin, user=reviewer, agent_ids=[agent.pk])
    assert Assignment.objects.count() == 2
    team.limit_user(by=admin, user=reviewer, agent_ids=[create_agent(slug="b", name="B").pk])
    assert names(Queue(admin).flagged()) == ["bad"]
    team.limit_user(by=admin, user=reviewer, agent_ids=[])
    assign(calls=everything, reviewers=[reviewer], user=admin)
    team.set_active(by=admin, user=reviewer, is_active=False)
    assert not Assignment.objects.exists()


def test_rules_share_evenly_and_deal_audits_by_arrival_alone(agent, admin, reviewer, monkeypatch):
    monkeypatch.setattr(share_rules, "EACH_HOLDS", 2)
    Agent.objects.update(second_audit_share=1)
    makers = (booking, false_booking, false_booking, booking, false_booking)
    drawn = [store(make(f"a{n}"), audit=True) for n, make in enumerate(makers)]
    store(false_booking("bad"))
    share_rules.save_rule(agent=agent, view=None, reviewers=[admin, reviewer], user=admin)
    assert (mine(admin), mine(reviewer)) == ((["bad"], ["a0", "a2"]), ([], ["a1", "a3"]))
    assert names(Queue(admin).audits()) == ["a0", "a2", "a4"]

    # Each agent's calls are counted apart.
    other = create_agent(slug="b", name="B")
    store(booking("b0"), agent=other, audit=True)
    share_rules.save_rule(agent=other, view=None, reviewers=[reviewer], user=admin)
    assert mine(reviewer)[1] == ["a1", "a3", "b0"]

    # Its second audit cannot go to its first auditor, who gets the next one instead.
    audit(drawn[0], admin)
    run_now(share_rules.share_out)
    assert mine(admin)[1] == ["a2", "a4"]

    # A view's rule comes first, and never takes a call that awaits an audit.
    view = save(admin, "cap=any")
    share_rules.save_rule(agent=agent, view=view, reviewers=[reviewer], user=admin)
    assert (mine(admin)[0], mine(reviewer)[0]) == ([], ["bad"])
    with pytest.raises(InputError, match="stop that first"):
        saved_views.delete_view(view=view, user=admin)
    for rule in ShareRule.objects.all():
        share_rules.remove_rule(rule=rule, user=admin)
    assert not Assignment.objects.open().exists()


def test_agreement_counts_calls_and_leaves_out_blind_ones(agent, admin, reviewer):
    Agent.objects.update(second_audit_share=1)
    same, differs, blind = (store(false_booking(f"a{n}"), audit=True) for n in range(3))
    for call in (same, differs, blind):
        audit(call, reviewer, invented_price="fail")
    audit(same, admin, invented_price="fail", invented_fact="unsure")
    audit(differs, admin)
    review(same, reviewer)
    review(differs, reviewer, "rejected")
    review(blind, reviewer, "rejected")
    for asker, reviewed in ((admin, 2), (reviewer, 3)):
        _, row = workloads(agent, asker)
        assert (row.with_machine.count, row.with_machine.total) == (1, reviewed)
        assert (row.with_colleagues.count, row.with_colleagues.total, row.audits) == (1, 2, 3)


def test_a_mention_waits_for_the_audit_and_its_email_holds_no_words(
    agent, admin, reviewer, mailbox, client
):
    Agent.objects.update(second_audit_share=1)
    outsider = make_user("outsider")
    team.limit_user(by=admin, user=outsider, agent_ids=[create_agent(slug="b", name="B").pk])
    call = store(false_booking(), audit=True)
    with pytest.raises(InputError, match="own marks first"):
        comments.add_comment(call=call, turn=1, text="Early", user=admin)
    audit(call, admin)
    text = "<b>Mrs Quill</b> was misled, @Reviewer. @outsider too"
    comment = comments.add_comment(call=call, turn=2, text=text, user=admin)
    assert [mention.user for mention in comment.mentions.all()] == [reviewer]

    client.force_login(reviewer)
    reveal(call=call, reviewer=reviewer)
    pages = (call.get_absolute_url(), "/mentions/", f"/review/{call.pk}/comments/{comment.pk}/")
    assert not any("Quill" in client.get(path).text for path in pages)
    assert mailbox.letters == []
    audit(call, reviewer)
    assert all("&lt;b&gt;Mrs Quill" in client.get(path).text for path in pages[:2])
    comments.edit_comment(comment=comment, text=f"{text}!", user=admin)
    (letter,) = mailbox.letters
    assert letter.recipients == [reviewer.email]
    assert comment.get_absolute_url() in letter.get_content()
    assert "Quill" not in str(letter)

    with pytest.raises(PermissionDenied):
        comments.edit_comment(comment=comment, text="Mine now", user=reviewer)
    with pytest.raises(PermissionDenied):
        comments.delete_comment(comment=comment, user=reviewer)
    for turn, wrong in ((99, "Hello"), (1, " "), (1, "x" * 4001)):
        with pytest.raises(InputError):
            comments.add_comment(call=call, turn=turn, text=wrong, user=admin)


def test_comments_and_views_follow_erasure_and_expiry(agent, admin):
    theirs = store(booking("theirs").model_copy(update={"caller": "+15125550199"}))
    other = store(booking("other"))
    comments.add_comment(call=theirs, turn=1, text="Upset", user=admin)
    comments.add_comment(call=other, turn=1, text="Like (512) 555-0199", user=admin)
    view = save(admin, "q=%2B1+512+555+0199", "Mrs Quill")
    assign(calls=Call.objects.all(), reviewers=[admin], user=admin)
    erase_caller(caller="+15125550199", user=admin)
    view.refresh_from_db()
    assert (view.name, "555" in view.query) == ("[erased]", False)
    assert [comment.text for comment in Comment.objects.all()] == ["[erased]"]
    expire_calls(agent, [other.pk])
    assert not Comment.objects.exists()
    assert not Assignment.objects.exists()


def test_a_view_is_a_queue_without_audits_and_a_clients_stays_with_its_agent(
    agent, admin, reviewer, client
):
    store(booking("good"))
    store(booking("drawn"), audit=True)
    review(store(booking("done")), admin)
    view = save(admin, "q=booked&after=somewhere")
    assert view.query == "q=booked"
    for query, name in (("band=nonsense", "Other"), ("", "mine"), ("", " ")):
        with pytest.raises(InputError):
            save(admin, query, name)
    client.force_login(reviewer)
    context = client.get(f"/review/?view={view.pk}").context
    assert (str(context["call"]), context["progress"].left) == ("good", 1)
    assert client.post(f"/views/{view.pk}/delete/").status_code == 403

    team.limit_user(by=admin, user=reviewer, agent_ids=[agent.pk])
    unshared = save(admin, "agent=default", "Staff only")
    assert [client.get(one.get_absolute_url()).status_code for one in (view, unshared)] == [404] * 2
    assert save(reviewer, "cap=any").query == "cap=any&agent=default"


def test_a_watched_view_tells_of_new_calls_once_an_hour_and_of_no_blind_verdict(agent, admin, chat):
    def arrive(name, **options):
        return store(
            false_booking(name).model_copy(update={"started_at": timezone.now()}), **options
        )

    chat.channel.topics = [Topic.NO_CALLS]
    chat.channel.save()
    Agent.objects.update(second_audit_share=0)
    arrive("earlier")
    view = save(make_user("client", "viewer"), "cap=any", "Capped")
    theirs = add_channel(admin, "b@example.com", agent=create_agent(slug="b", name="B"))
    with pytest.raises(InputError, match="hears only of B"):
        watch_view(view=view, channel=theirs, user=admin)
    watch_view(view=view, channel=chat.channel, user=admin)
    drawn = arrive("drawn", audit=True)
    sweep_after()
    assert chat.texts == []
    arrive("new")
    sweep_after()
    arrive("soon after")
    audit(drawn, admin)
    for minutes in (30, 61, 130):
        sweep_after(minutes=minutes)
    link = f"https://qa.example.com/views/{view.pk}/"
    assert chat.texts == [f"Capped: 1 new call\n{link}", f"Capped: 2 new calls\n{link}"]


def test_its_author_sees_whom_a_comment_did_not_reach(agent, admin, reviewer, client):
    outsider = make_user("outsider")
    team.limit_user(by=admin, user=outsider, agent_ids=[create_agent(slug="b", name="B").pk])
    call = store(booking())
    text = f"@{reviewer}. @outsider, @nobody. @{admin} said @5pm, to ann@example.com"
    client.force_login(admin)
    page = client.post(f"/review/{call.pk}/comments/", {"turn": 1, "text": text}).text
    assert re.findall(r"@(\w+)</span> was not told", page) == ["outsider", "nobody"]
    client.force_login(reviewer)
    assert "</span> was not told" not in client.get(call.get_absolute_url()).text
