"""A real Chromium on the live test server."""

import pytest
from django.conf import settings
from django.db import connections
from django.test import Client

from tests.support.programs import find_program


@pytest.fixture(scope="module")
def browser(django_db_setup):
    from playwright.sync_api import sync_playwright

    # The headless shell is the same engine, for a third of the processor time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    chromium = find_program(*names, required_by="CALLQA_REQUIRE_BROWSER")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop running, which Django mistakes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium)
        connections.close_all()


@pytest.fixture
def console_errors():
    """What the browser complained of. A test that provokes an error checks and clears it."""
    return []


@pytest.fixture
def page(browser, live_server, transactional_db, console_errors):
    """A page whose relative addresses are on the live server. Console errors fail the test."""

    def note(message):
        if message.type == "error" and not message.location["url"].endswith("/favicon.ico"):
            console_errors.append(f"{message.text} ({message.location['url']})")

    context = browser.new_context(base_url=live_server.url, viewport={"width": 1366, "height": 768})
    context.set_default_timeout(15_000)
    context.on("console", note)
    context.on("weberror", lambda failure: console_errors.append(str(failure.error)))
    yield context.new_page()
    context.close()
    assert not console_errors, "\n".join(console_errors)


def log_in(page, user):
    client = Client()
    client.force_login(user)
    name = settings.SESSION_COOKIE_NAME
    page.context.add_cookies(
        [{"name": name, "value": client.cookies[name].value, "domain": "localhost", "path": "/"}]
    )


def assert_accessible(page):
    """Fail on any serious or critical axe-core finding in the page as it stands."""
    from axe_playwright_python.sync_playwright import Axe

    findings = [
        f"{violation['id']} at {node['target']}: {node['failureSummary']}"
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in {"serious", "critical"}
        for node in violation["nodes"]
    ]
    assert not findings, "\n".join(findings)
