"""Pages and the API reach calls in one way, in which forgetting about blind audits is safe."""

import ast
import re
from pathlib import Path

import pytest

from qa.calls.models import Call, Deduction, Scorecard, Unblinding
from qa.calls.models.call import VERDICT_FIELDS, SealedError
from qa.insights.totals import count_all_changes
from qa.reviews.models import Comment
from tests.support.calls import false_booking, store
from tests.support.routes import all_routes, furnish

ROOT = Path(__file__).parents[3]
VERDICT = "|".join(sorted({*VERDICT_FIELDS, "scorecard", "scorecards", "reviews"}))
ROWS = re.compile(
    r"(\w+\.)?(Call|Scorecard|Deduction|Review)\.objects|.*agent\.calls|.*call\.(scorecards|reviews)"
)
OPEN, SEALED = {"open_to", "none"}, {"with_blindness", "blind_to", "sealed"}
BY_RELATION = re.compile(rf"(?:\.call\.|call__)(?:{VERDICT})(?:\b|__)")
EXCEPTIONS = {
    "qa/web/review/verdict.py": "reads the call's scorecard_id first, which a sealed call refuses",
    "qa/api/scorecards.py": "follows open scorecards to their calls",
    "templates/scenarios/source.html": "follows an open scenario to its call",
}


def other_ways(source):
    """The expressions in Python source that could tell a blind call's verdict."""
    tree = ast.parse(source)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute | ast.Call):
            continue
        text = ast.unparse(node)
        if re.match(r"get_(object|list)_or_404\((Call|Scorecard|Deduction|Review),", text):
            yield text
        elif isinstance(node, ast.Attribute) and ROWS.fullmatch(text):
            chain, methods = node, set()
            while getattr(parent := parents[chain], "func", None) is chain or isinstance(
                parent, ast.Attribute
            ):
                chain = parent
                methods.add(getattr(chain, "attr", None))
            query = ast.unparse(chain).removeprefix(text)
            asks = re.search(rf"[(' -]({VERDICT})(__|=|')", query)
            if not (methods & OPEN or (methods & SEALED and not asks) or query == ".exists()"):
                yield text + query
    yield from BY_RELATION.findall(source)


def test_no_page_or_api_view_reaches_calls_another_way():
    views = [*ROOT.glob("qa/web/**/*.py"), *ROOT.glob("qa/api/**/*.py")]
    found = {path: list(other_ways(path.read_text())) for path in views}
    found |= {
        path: BY_RELATION.findall(path.read_text()) for path in ROOT.glob("templates/**/*.html")
    }
    found = {path.relative_to(ROOT).as_posix(): ways for path, ways in found.items() if ways}
    assert {path: ways for path, ways in found.items() if path not in EXCEPTIONS} == {}
    assert found.keys() == EXCEPTIONS.keys()


@pytest.mark.parametrize(
    "source",
    [
        "Call.objects.filter(pk=pk)",
        "get_object_or_404(Call, pk=pk)",
        "scope.agent.calls.live()",
        "Call.objects.with_blindness(user).order_by('-score')",
        "agent.calls.sealed().filter(caps__len=1)",
        "Scorecard.objects.get(pk=pk)",
        "call.scorecards.last()",
        "label.call.score",
        "labels.filter(call__standing_band='poor')",
    ],
)
def test_the_other_ways_are_recognised(source):
    assert list(other_ways(source))


def draw_all():
    Unblinding.objects.all().delete()
    Call.objects.update(drawn_for_audit=True, audit_probability=1, audits_due=1)


def test_a_blind_call_refuses_to_tell_its_verdict(agent, reviewer):
    store(false_booking())
    assert Call.objects.with_blindness(reviewer).get().status == "scored"
    draw_all()
    call = Call.objects.with_blindness(reviewer).get()
    call.refresh_from_db()
    assert call.external_id == "c-1"
    for name in (*VERDICT_FIELDS, "scorecard"):
        with pytest.raises(SealedError):
            getattr(call, name)


def test_no_route_shows_a_blind_calls_verdict(agent, admin, client):
    furnish()
    client.force_login(admin)
    marks = ("unheard-of", "43.2")
    Comment.objects.update(text=marks[0])
    Deduction.objects.update(reason=marks[0])
    Scorecard.objects.exclude(score=None).update(intent=marks[0], score=marks[1])
    Call.objects.update(intent=marks[0], score=marks[1], standing_score=marks[1])

    def telling(routes):
        count_all_changes(agent)
        for route in routes:
            response = client.get(route.path)
            body = response.getvalue().decode(errors="replace")
            if re.search(r"unheard.of|(?<![\d.:])43\.2(?!\d)", body, re.IGNORECASE):
                yield route.name

    routes = list(all_routes())
    shown = [route for route in routes if route.name in ("calls:list", "calls:detail")]
    assert len(list(telling(shown))) == 2
    draw_all()
    assert list(telling(routes)) == []
