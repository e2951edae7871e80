"""Who may do what, held against every route that the URLconf has."""

import re
from datetime import timedelta
from fnmatch import fnmatch
from http.cookies import SimpleCookie

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from qa.accounts.tokens import create_token
from tests.support.routes import PK, all_routes, furnish, furnish_releases
from tests.support.users import make_user

PEOPLE = STRANGER, VIEWER, REVIEWER, ADMIN = "stranger", "viewer", "reviewer", "admin"
SIGNED = "only a provider's signature"
AUTHOR = "only its author"
UNSTATED = "never a stranger and always an admin; a viewer changes nothing"

# The least that may GET, the least that may POST, and the routes. The first match holds.
RULES = [
    (STRANGER, STRANGER, "healthz login admin:login account:set_password api:schema api:not_found"),
    (STRANGER, STRANGER, "oidc_start oidc_done"),
    (SIGNED, SIGNED, "webhooks:*"),
    (ADMIN, ADMIN, "admin:* settings:* alerts:* connections:*"),
    (VIEWER, VIEWER, "logout account:* calls:export"),
    (VIEWER, ADMIN, "metrics api:calls api:events api:gold_labels api:deployments"),
    (VIEWER, REVIEWER, "api:reviews api:scenarios"),
    (ADMIN, ADMIN, "calls:upload* calls:settle recordings:upload"),
    (REVIEWER, REVIEWER, "recordings:fetch recordings:tag"),
    # The review and its label are a colleague's, and so are not a reviewer's to withdraw.
    (VIEWER, ADMIN, "api:review_undo review:undo calibration:retract"),
    (VIEWER, VIEWER, "worklists:save"),
    (ADMIN, ADMIN, "worklists:alert review:save_rule review:remove_rule"),
    # So are the view and the comment, which not even an admin may edit.
    (ADMIN, ADMIN, "worklists:change worklists:delete review:delete_comment"),
    (AUTHOR, AUTHOR, "review:edit_comment"),
    # These two send a viewer on to the calls.
    (VIEWER, VIEWER, "review:next review:call"),
    (REVIEWER, REVIEWER, "review:*"),
    (ADMIN, ADMIN, "rubric:edit rubric:tools rubric:rescore* rubric:setup rubric:facts"),
    (ADMIN, ADMIN, "rubric:weights rubric:*criterion rubric:trial"),
    (REVIEWER, REVIEWER, "calibration:promote calibration:rule calibration:adjudicate"),
    (REVIEWER, REVIEWER, "calibration:plant calibration:planted_case calibration:decide"),
    (ADMIN, ADMIN, "calibration:accept calibration:waive calibration:revoke calibration:limits"),
    (ADMIN, ADMIN, "calibration:run calibration:stop calibration:make_current"),
    (ADMIN, ADMIN, "calibration:import calibration:keep"),
    (ADMIN, ADMIN, "calibration:improve calibration:improvement calibration:shadow"),
    # This scenario is a draft. Only an admin edits one that the gate runs.
    (REVIEWER, REVIEWER, "scenarios:new scenarios:edit* scenarios:start_run scenarios:delete"),
    (REVIEWER, REVIEWER, "scenarios:promote scenarios:propose"),
    (ADMIN, ADMIN, "scenarios:protect scenarios:*quarantine scenarios:retire scenarios:restore"),
    (VIEWER, ADMIN, "api:gate_*"),
    (REVIEWER, REVIEWER, "releases:resume releases:cancel"),
    (REVIEWER, REVIEWER, "releases:change releases:describe releases:read_export"),
    (ADMIN, ADMIN, "releases:promote releases:override"),
    (REVIEWER, REVIEWER, "fixes:start fixes:edit* fixes:draft fixes:choose fixes:gate fixes:close"),
    (REVIEWER, REVIEWER, "fixes:contacted fixes:reopen fixes:resume"),
    (ADMIN, ADMIN, "fixes:record fixes:include fixes:deploy fixes:count_again"),
    (ADMIN, ADMIN, "fixes:roll_back fixes:try_again fixes:discard fixes:correct fixes:remove"),
    (UNSTATED, UNSTATED, "*"),
]

_FORMS = {"scenarios:start_run": f"under_test={PK}"}
_FORM_TYPE = "application/x-www-form-urlencoded"
_WRITE = re.compile(r'(?:INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')


def least_for(route, method):
    return next(
        get if method == "GET" else post
        for get, post, names in RULES
        for name in names.split()
        if fnmatch(route.name, name)
    )


def visit(client, route, method, cookies):
    """The response, and the tables that were written to. Nothing is kept."""
    client.cookies = SimpleCookie(cookies)
    connection.queries_log.clear()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = client.generic(method, route.path, _FORMS.get(route.name, ""), _FORM_TYPE)
        if response.streaming:
            b"".join(response)
        transaction.set_rollback(True)
    written = {found[1] for query in queries if (found := _WRITE.match(str(query["sql"])))}
    return response, written - {"django_session"}


def fault(person, route, method, response, written):
    least, status = least_for(route, method), response.status_code
    sent_to_log_in = "login/?next=" in response.get("Location", "")
    refused = status in (401, 403) or sent_to_log_in
    if status >= 500:
        return "crashed"
    if least == SIGNED:
        return None if status >= 400 else "needed no signature"
    if least == AUTHOR:
        return None if (refused or status == 405) and not written else "was let in"
    if least == UNSTATED and person != STRANGER:
        if person == ADMIN and refused:
            return "was refused"
        return f"wrote to {written}" if person == VIEWER and written else None
    if PEOPLE.index(person) >= PEOPLE.index(VIEWER if least == UNSTATED else least):
        # Django's admin also refuses everyone the changing of records that are read-only.
        return "was refused" if refused and not route.name.startswith("admin:") else None
    if written:
        return f"wrote to {written}"
    is_harmless = status == 405 or (route.name == "admin:logout" and status == 302)
    return None if refused or is_harmless else "was let in"


@pytest.mark.parametrize("person", PEOPLE)
def test_every_route_lets_in_only_those_that_it_should(person, db, client, request):
    furnish()
    furnish_releases()
    request.getfixturevalue("jobs_wait")
    cookies, headers = {}, {}
    if person != STRANGER:
        user = make_user(person, person)
        client.force_login(user)
        cookies = {name: cookie.value for name, cookie in client.cookies.items()}
        headers = {"Authorization": f"Token {create_token(user=user, name='walk', by=None)}"}
        user.tokens.update(last_used_at=timezone.now() + timedelta(hours=1))  # No write is due.

    visitor = Client(raise_request_exception=False, headers=headers)
    faults, statuses = [], {}
    for route in all_routes():
        # Django's admin site has hundreds of routes, and one guard for both methods.
        methods = ("GET",) if route.name.startswith("admin:") else ("GET", "POST")
        visits = {method: visit(visitor, route, method, cookies) for method in methods}
        # A page that someone may read can bring its totals up to date as it loads.
        upkeep = visits["GET"][1] if visits["GET"][0].status_code == 200 else set()
        for method, (response, written) in visits.items():
            statuses[method, route.name] = response.status_code
            if found := fault(person, route, method, response, written - upkeep):
                faults.append(f"{method} {route.path} ({route.name}): {found}, {response}")

    assert not faults, "\n".join(faults)
    # The walk met real rows, and not only their absence.
    for name in (
        "calls:detail",
        "api:review",
        "releases:run",
        "fixes:fix",
        "admin:calls_call_change",
    ):
        assert (statuses["GET", name] == 200) == (
            person == ADMIN if name.startswith("admin:") else person != STRANGER
        )


def test_a_session_opens_no_api_route_and_a_token_no_page(client, admin):
    token = {"Authorization": f"Token {create_token(user=admin, name='ci', by=None)}"}
    assert client.get("/calls/", headers=token).status_code == 302
    assert client.get("/api/v1/calls/", headers={"Authorization": "Token é"}).status_code == 401
    client.force_login(admin)
    response = client.get("/api/v1/calls/")
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Token")
