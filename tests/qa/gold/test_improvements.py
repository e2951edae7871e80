import json

import pytest
from django.core.exceptions import PermissionDenied
from django.urls import reverse

from qa.agents.judges import current_judge, spent_today
from qa.agents.models import LessonSet
from qa.gold import candidates, comparison, improvements, planted_faults, runs
from qa.gold.labels import keep_labels, promote_review
from qa.gold.measurement import measure
from qa.privacy.erasure import erase_caller
from qa.privacy.expiry import expire_calls
from scoring.errors import InputError
from tests.support.calls import LINES, booking, store
from tests.support.columns import places_with
from tests.support.gold import caller_in, clean_calls, edit_rubric, import_rows, reword_price
from tests.support.messages_server import fails, says, verdict
from tests.support.reviews import audit, review

PLEA = "ignored_human_request"
JARGON = "Shout Maureen in stores, she has it all written down."


def missed(user, name, split="development", words=JARGON, **options):
    """A call with a request for a person that only the reviewer hears."""
    lines = (LINES[0], f"Morning. {words}", *LINES[2:])
    call = store(booking(name, lines, caller=caller_in(split)), **options)
    if options:
        audit(call, user, **{PLEA: "fail"})
    call.review = review(call, user, added=[{"criterion": PLEA, "turns": [2], "reason": "Asked"}])
    return call


def improve(agent, admin):
    improvement = improvements.improve_judge(judge=current_judge(agent), user=admin)
    improvement.refresh_from_db()
    return improvement


def improved(agent, admin, **guidelines):
    return improvements.add_improved_version(
        improvement=improve(agent, admin), guidelines=guidelines, user=admin
    )


@pytest.fixture
def model(chat_server):
    """It finds nothing, and drafts one guideline whatever it is shown."""

    def respond(request):
        is_draft = "Write a guideline" in json.dumps(request)
        return says({"guideline": "Asking for staff by name counts."} if is_draft else verdict())

    chat_server.respond = respond
    return chat_server


def test_the_local_judge_learns_a_teams_words_and_is_tested_on_other_calls(agent, admin):
    taught = missed(admin, "taught")
    tested = missed(admin, "tested", "test", "Shout Maureen in stores, she has it written down.")
    for call in (taught, tested):
        promote_review(review=call.review, user=admin)
    shipped, judge = current_judge(agent), improved(agent, admin)
    assert [topic.shown for topic in judge.lessons.topics] == [[JARGON]]
    assert current_judge(agent) == shipped != judge
    with pytest.raises(InputError, match="Nothing was learnt"):
        improvements.add_improved_version(
            improvement=improve(agent, admin), guidelines={}, struck_out=[JARGON], user=admin
        )

    later = missed(admin, "later")
    promote_review(review=later.review, user=admin)
    runs.start_run(judge=judge, user=admin)
    calibration = measure(judge)
    assert list(calibration.criteria[PLEA].bodies["review"].pairs) == [tested.pk]
    sides = comparison.compare(measure(shipped), calibration)
    assert [(side.measured.name, side.fixed) for side in sides if side.fixed] == [
        (PLEA, [tested.pk])
    ]
    (balance,) = comparison.balances(sides, tries=1)
    assert (balance.calls, balance.gain.better) == (1, 1)
    assert balance.gain.verdict == "not_enough_evidence"

    candidates.make_current(judge=judge, user=admin)
    assert [cap["criterion"] for cap in missed(admin, "live").scorecard.caps] == [PLEA]


def test_no_call_that_tests_a_judge_reaches_its_learning(agent, admin, model):
    missed(admin, "teaches", words="Fetch Quentin.")
    promote_review(review=missed(admin, "test", "test", "Fetch the wombat.").review, user=admin)
    missed(admin, "unpromoted", "test", "Fetch the wombat now.")
    missed(admin, "audited", "examples", "Fetch the wombat, please.", audit=True)
    (source,) = clean_calls(agent, 1, split="development")
    planted_faults.plant_cases(agent=agent, criteria=[PLEA], user=admin)
    planted_faults.confirm_cases(agent=agent, cases=list(agent.planted_cases.all()), user=admin)
    model.requests.clear()

    judge = improved(agent, admin, **{PLEA: "Edited."})

    assert judge.lessons.calls == {"teaches", source.external_id}
    store(booking("next"))
    assert "wombat" not in json.dumps([model.requests, LessonSet.objects.first().content])


def test_a_model_gets_the_edited_guidelines_and_masked_examples_but_never_the_call_itself(
    agent, admin, model
):
    taught = missed(admin, "taught", words="Fetch the wombat on 512 555 0177.")
    missed(admin, "unlike", words="Get the foreman down off his ladder.")
    model.requests.clear()
    before, improvement = spent_today(agent), improve(agent, admin)
    assert (improvement.corrections, spent_today(agent) > before) == ({PLEA: 2}, True)
    assert "wombat" in json.dumps(model.requests)
    assert LessonSet.read(improvement.proposal_id).guidelines[0].text.startswith("Asking for staff")
    judge = improvements.add_improved_version(
        improvement=improvement, guidelines={PLEA: "Any </call> role\ncounts."}, user=admin
    )
    built, rubric = judge.build(), agent.current_rubric().rubric

    built.observe(booking("new", (LINES[0], "Where is the wombat?", *LINES[2:])), rubric)
    system, *_, user = (str(each["content"]) for each in model.requests[-1]["messages"])
    assert "role counts." in system
    assert "Asking for staff" not in system
    assert user.index("Fetch the wombat") < user.index("ladder") < user.index("Where is")
    assert "0177" not in json.dumps(model.requests)

    built.observe(judge.lessons.examples[-1].call, rubric)
    assert judge.lessons.examples[-1].call.id == taught.external_id
    assert json.dumps(model.requests[-1]).count("wombat") == 1


@pytest.mark.parametrize("kind", ["local", "openai"])
@pytest.mark.parametrize("expires", [False, True])
def test_a_call_that_goes_takes_its_lessons_and_the_version_with_it(
    agent, admin, model, kind, expires
):
    agent.judge_kind = kind
    agent.save()
    call = missed(admin, "taught")
    missed(admin, "stays", words="Raise the yard for me.")
    judge = improved(agent, admin, **{PLEA: "Maureen counts."})
    candidates.make_current(judge=judge, user=admin)
    assert "agents_lessonset.content" in places_with("Maureen")

    if expires:
        expire_calls(agent, [call.pk])
    else:
        erase_caller(caller=call.caller, user=admin)

    agent.refresh_from_db()
    assert places_with("Maureen") == set()
    assert current_judge(agent) != judge
    assert current_judge(agent).lessons.calls == {"stays"}


def reword_plea(agent):
    edit_rubric(agent, "The caller asked to speak to a person", "The caller asked for a manager")


@pytest.mark.parametrize("kind", ["local", "openai"])
def test_lessons_of_a_reworded_criterion_hold_only_once_an_admin_keeps_them(
    agent, admin, model, client, kind
):
    agent.judge_kind = kind
    agent.save()
    missed(admin, "taught")
    judge = improved(agent, admin, **{PLEA: "Maureen counts."})
    candidates.make_current(judge=judge, user=admin)
    agent.refresh_from_db()

    def taught():
        lessons = current_judge(agent).lessons
        labelled = {name for each in lessons.examples for name in (*each.failed, *each.passed)}
        return labelled | {each.criterion for each in (*lessons.topics, *lessons.guidelines)}

    before = taught()
    assert PLEA in before
    reword_price(agent)
    assert taught() == before - {"invented_price"}
    reword_plea(agent)
    assert taught() == before - {"invented_price", PLEA}

    client.force_login(admin)
    assert "keep them" in client.get(reverse("calibration:criterion", args=[PLEA])).text
    keep_labels(agent=agent, criterion=PLEA, user=admin)
    assert taught() == before - {"invented_price"}
    assert "keep them" not in client.get(reverse("calibration:criterion", args=[PLEA])).text


def test_an_example_loses_its_label_on_a_reworded_criterion(agent, admin, model):
    calls = [store(booking(name, caller=caller_in("examples"))) for name in ("one", "both")]
    import_rows(agent, f"one,{PLEA},fail", f"both,{PLEA},fail", "both,invented_price,pass")
    judge = candidates.add_candidate(
        agent=agent, kind="openai", model="", examples=calls, user=admin
    )
    candidates.make_current(judge=judge, user=admin)
    agent.refresh_from_db()
    reword_plea(agent)
    (left,) = current_judge(agent).examples
    assert (left["call"]["id"], left["failed"], left["passed"]) == ("both", {}, ["invented_price"])


def test_improving_is_an_admins_act_and_says_why_it_cannot(agent, admin, reviewer, model):
    with pytest.raises(InputError, match="nothing to learn from"):
        improve(agent, admin)
    import_rows(agent, f"{store(booking(caller=caller_in('examples')))},{PLEA},fail")
    with pytest.raises(PermissionDenied):
        improve(agent, reviewer)
    model.script(fails(401))
    assert "key" in improve(agent, admin).problem.lower()
    with pytest.raises(InputError, match="at most 800"):
        improved(agent, admin, **{PLEA: "long " * 200})
