import subprocess
import sys

from django.core.management import call_command

from qa.accounts.tokens import create_token
from tests.support.browser import assert_accessible, log_in
from tests.support.routes import furnish
from tests.support.users import make_user


def test_the_schema_is_valid_and_nothing_in_it_is_guessed(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")


def test_schemathesis_finds_no_server_error(live_server, transactional_db, tmp_path, request):
    furnish()
    request.getfixturevalue("jobs_wait")
    token = create_token(user=make_user("admin", "admin"), name="schemathesis", by=None)
    options = (
        "--checks=not_a_server_error,response_schema_conformance,status_code_conformance",
        "--phases=examples,fuzzing",
        "--max-examples=4",
        "--generation-deterministic",
        "--suppress-health-check=all",
        f"--header=Authorization: Token {token}",
    )
    schema = f"{live_server.url}/api/v1/schema/"
    run = subprocess.run(
        [sys.executable, "-m", "schemathesis.cli", "run", schema, *options],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert " passed" in run.stdout


def test_the_reference_sends_a_request_under_the_content_security_policy(page, viewer):
    log_in(page, viewer)
    page.goto("/api/v1/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").fill(create_token(user=viewer, name="try", by=None))
    page.get_by_role("button", name="Apply credentials").click()
    page.locator(".btn-done").click()
    page.locator("[data-path='/api/v1/health/']").click()
    assert_accessible(page)
    page.get_by_role("button", name="Try it out").click()
    with page.expect_response("**/api/v1/health/") as answer:
        page.get_by_role("button", name="Execute").click()
    assert answer.value.status == 200
