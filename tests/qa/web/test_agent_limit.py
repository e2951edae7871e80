"""A user who is limited to some agents meets no trace of the others, on any route."""

import io
import re
from dataclasses import replace
from difflib import unified_diff

import pytest
from django.apps import apps
from django.db import transaction
from django.test import Client

from qa.accounts import team
from qa.accounts.models import Role, User
from qa.accounts.tokens import create_token
from qa.agents.fence import conditions, current_limit, fenced
from qa.agents.models import Agent
from qa.agents.services import create_agent
from qa.calls.models import Call, Turn
from qa.ingest.recording_files import store_recording
from qa.insights.totals import count_all_changes
from qa.reviews.models import Review
from qa.worklists.models import SavedView
from scoring.errors import InputError
from tests.support.calls import booking, false_booking, store
from tests.support.fixes import Line
from tests.support.reviews import review
from tests.support.routes import PK, Route, all_routes, furnish, furnish_releases, number_rows_from
from tests.support.sounds import encode, hold_music
from tests.support.users import make_user

OWN = 400_000
# These have no agent, so nothing fences them. Show them to admins only, or reach them from a row
# that has one. A new table belongs here only if it holds nothing of any one agent's.
INSTALLATION_WIDE = {
    *("accounts.User", "accounts.Token", "accounts.AuditEvent", "jobs.Job", "calls.SharedText"),
    *("calls.Erased", "calls.ErasureKey", "insights.ChangedCall"),
    *("privacy.Retention", "privacy.Inspection"),
}
_CHANGES_ANYWAY = re.compile(r"\b[A-Za-z0-9]{64}\b|\d\d:\d\d(:[\d.]+)?|\d+\xa0minutes?")


def test_every_table_is_fenced_or_known_to_belong_to_no_agent():
    ours = [model for model in apps.get_models() if model.__module__.startswith("qa.")]
    unfenced = {model._meta.label for model in ours if model._meta.db_table not in conditions()}
    assert unfenced == INSTALLATION_WIDE


def test_no_route_tells_a_limited_user_anything_of_another_agent(agent, admin, client, request):
    """Each page must be the same before and after the other agent gains its data."""
    Agent.objects.update(name="Unheard-of")
    number_rows_from(OWN)
    own = create_agent(slug="own", name="Own", rubric_text=agent.current_rubric().source)
    user = make_user("client")
    team.limit_user(by=admin, user=user, agent_ids=[own.pk])
    review(store(false_booking("own-1"), agent=own), user)
    store(false_booking("own-2"), agent=own)
    count_all_changes(own)
    token = {"Authorization": f"Token {create_token(user=user, name='walk', by=None)}"}
    client.force_login(user)
    pages, api = Client(), Client(headers=token)
    pages.cookies = client.cookies
    routes = [route for route in all_routes() if not route.name.startswith(("admin:", "logout"))]
    visits = [("GET", route) for route in routes if "schema" not in route.name]
    for route in routes:
        if str(PK) in route.path:
            visits += [
                ("POST", route),
                ("GET", replace(route, path=route.path.replace(str(PK), str(OWN)))),
            ]
        elif route.name.endswith(("list", "index", "export", "calls", "queue")):
            method = "POST" if route.name == "calls:export" else "GET"
            visits.append((method, replace(route, path=f"{route.path}?agent=default")))
    export = next(route for route in routes if route.name == "calls:export")
    visits.append(("POST", export))
    queries = ("q=booked", "q=c-1", f"like={PK}:2", f"topic={PK}", f"counted=pattern.{PK}.calls")
    paths = [*(f"/calls/?{query}" for query in queries), f"/review/queue/?view={PK}"]
    visits += [("GET", Route("with a query", path)) for path in paths]

    def walk():
        for method, route in visits:
            with transaction.atomic():
                is_api = (
                    route.name.startswith(("api:", "metrics")) and route.name != "api:reference"
                )
                response = (api if is_api else pages).generic(method, route.path)
                body = _CHANGES_ANYWAY.sub("", response.getvalue().decode(errors="replace"))
                transaction.set_rollback(True)
            pages.cookies.pop("messages", None)
            yield f"{method} {route.path}", [str(response.status_code), *body.splitlines()]

    before = dict(walk())
    # A role or a method is refused before any row is read.
    visits = [
        (m, route) for m, route in visits if before[f"{m} {route.path}"][0] not in ("403", "405")
    ]
    furnish()
    furnish_releases()
    store_recording(
        agent=agent, external_id="c-1", source="upload", content=io.BytesIO(encode([hold_music(1)]))
    )
    SavedView.objects.create(name="Unheard-of", owner=admin, is_shared=True)
    User.objects.filter(username="colleague").update(username="unheard-of", agent_ids=[agent.pk])
    request.getfixturevalue("jobs_wait")
    after = dict(walk())

    changes = [line for key in after for line in unified_diff(before[key], after[key], key, n=0)]
    assert not changes, "\n".join(changes)
    assert [key for key, lines in after.items() if "unheard-of" in str(lines).lower()] == []
    assert current_limit() is None
    # The walk met their own rows, and the other agent's were there to be found.
    for key in ("GET /calls/", f"GET /calls/{OWN}/", "GET /api/v1/calls/", "POST /calls/export/"):
        assert "own-1" in str(after[key])
    team.limit_user(by=admin, user=user, agent_ids=[])
    for path in (f"/calls/{PK}/", f"/calls/{PK}/recording/", f"/fixes/{PK}/", f"/scenarios/{PK}/"):
        assert (after[f"GET {path}"][0], pages.get(path).status_code) == ("404", 200)


def test_the_fence_holds_for_joins_subqueries_and_writes(agent, reviewer):
    own = create_agent(slug="own", name="Own")
    review(store(false_booking()), reviewer)
    line = Line()
    count_all_changes(agent)
    line.fix(reviewer)
    mine = store(booking("own-1"), agent=own)
    early = Call.objects.all()
    with fenced([own.pk]):
        assert list(early) == list(Call.objects.exclude(turns__text="?")) == [mine]
        assert list(Call.objects.all().union(Call.objects.all())) == [mine]
        assert not User.objects.filter(pk__in=Review.objects.values("reviewer"))
        assert User.objects.filter(fixes__isnull=False).count() == 0
        assert Turn.objects.update(text="mine") == mine.turns.count()
        assert Review.objects.all().delete()[0] == 0
    assert Review.objects.exists()
    assert Turn.objects.exclude(text="mine").exists()


def test_an_admin_sets_and_lifts_a_limit_and_is_never_limited(agent, admin, client):
    client.force_login(admin)
    client.post("/settings/users/", {"username": "ana", "role": "viewer", "agent_ids": [agent.pk]})
    ana = User.objects.get(username="ana")
    assert ana.agent_ids == [agent.pk]
    with pytest.raises(InputError, match="every agent first"):
        team.change_role(by=admin, user=ana, role=Role.ADMIN)
    for user, chosen in ((admin, [agent.pk]), (ana, [0]), (ana, [])):
        client.post(f"/settings/users/{user.pk}/agents/", {"agent_ids": chosen})
        user.refresh_from_db()
        assert user.agent_ids == ([agent.pk] if chosen == [0] else None)
