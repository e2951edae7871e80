"""The shared fixtures can fail, so that tests which lean on them mean something."""

import pytest
from django.db import transaction
from django.utils import timezone

from qa.jobs.tasks import forget_old_rows
from tests.support.browser import assert_accessible, log_in


def test_jobs_run_when_the_outermost_block_ends(db):
    with transaction.atomic():
        with transaction.atomic():
            forget_old_rows.enqueue()
        assert forget_old_rows.jobs().filter(due_at__lte=timezone.now()).exists()
    assert not forget_old_rows.jobs().filter(due_at__lte=timezone.now()).exists()


def test_the_browser_reports_inline_script_and_inaccessible_markup(page, admin, console_errors):
    log_in(page, admin)
    page.goto("/admin/")
    assert page.url.endswith("/admin/")
    assert console_errors == []

    with page.expect_console_message():
        page.evaluate("""() => {
            const script = Object.assign(document.createElement("script"), {text: "ran = true"});
            document.body.append(script, document.createElement("button"));
        }""")
    assert page.evaluate("window.ran") is None
    assert "Content Security Policy" in console_errors.pop()
    with pytest.raises(AssertionError, match="button-name"):
        assert_accessible(page)
