import pytest
from playwright.sync_api import expect

from qa.reviews.models import Audit, Finding, Review
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.users import PASSWORD


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_call(page, call_id):
    expect(page.get_by_role("heading", level=1)).to_have_text(call_id)
    expect(page.locator(".item.current")).to_be_visible()


@pytest.fixture
def capped(page, agent, reviewer):
    call = store(false_booking(lines=[*LINES[:4], *["Let me see.", "Mm-hm."] * 20, *LINES[4:]]))
    log_in(page, reviewer)
    page.goto("/review/")
    expect_call(page, "c-1")
    return call


def test_a_reviewer_logs_in_and_clears_five_calls_by_keyboard(page, agent, reviewer):
    for number in range(5, 0, -1):
        store(false_booking(f"c-{number}"))
    page.goto("/review/")
    expect(page.get_by_label("Username")).to_be_focused()
    page.keyboard.type("reviewer")
    press(page, "Tab")
    page.keyboard.type(f"{PASSWORD}\n")

    expect_call(page, "c-1")
    press(page, "C", "g")

    expect_call(page, "c-2")
    press(page, "r", "C", "n")
    page.keyboard.type("curt, unsure")  # Each letter is also a key.
    press(page, "Escape", "Enter")

    expect_call(page, "c-3")
    press(page, "u", "C", "Enter")

    expect_call(page, "c-4")
    press(page, "ArrowDown", "x", "ArrowUp", "ArrowUp", "x", "a")
    page.keyboard.type("invented price\n")
    press(page, "C", "Enter")

    expect_call(page, "c-5")
    expect(page.locator(".queue-progress")).to_contain_text("4 done today · 1 flagged")
    press(page, "r", "z", "c", "C", "Enter")

    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    decided = Finding.objects.filter(criterion="false_confirmation").order_by("pk")
    expected = ["confirmed", "rejected", "unsure", "confirmed", "confirmed"]
    assert [finding.decision for finding in decided] == expected
    assert Review.objects.exclude(gold_labels=None).get().call.external_id == "c-1"
    assert Review.objects.get(call__external_id="c-2").note == "curt, unsure"
    assert Finding.objects.get(criterion="invented_price").turns == [3, 5]


def test_choosing_a_finding_lights_up_and_scrolls_to_its_turn(page, capped):
    expect(page.locator(".turn.cited")).to_contain_text("You are booked")
    expect(page.locator(".turn.cited")).to_be_in_viewport()
    expect(page.locator("#turn-1")).not_to_be_in_viewport()


def test_a_draft_survives_a_reload_and_shows_its_score(page, capped):
    press(page, *"r" * capped.scorecard.deductions.count())
    page.reload()
    expect(page.locator("#reviewed-score")).to_contain_text("100.0")
    expect(page.locator("#machine-score")).to_have_text(f"{capped.score:.1f}")


def test_a_save_needs_every_decision(page, capped):
    press(page, "Enter")
    expect(page.locator("#problem")).to_contain_text("a decision")
    assert not Review.objects.exists()


def test_a_failed_save_is_obvious_and_can_be_tried_again(page, capped, console_errors):
    page.route("**/save/", lambda route: route.abort(), times=1)
    press(page, "C", "Enter")
    expect(page.locator("#problem")).to_contain_text("Not saved: the server could not be reached")
    notice = page.locator("#request-failed")
    edge = notice.evaluate("(it) => { it.hidden = false; return it.getBoundingClientRect().right }")
    assert edge < page.locator("#decide").bounding_box()["x"]
    press(page, "Enter")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    console_errors.clear()


def test_a_call_fetched_ahead_is_shown_with_the_bar_of_the_save(page, agent, reviewer):
    for name in ("later $& <!-- bar -->", "sooner"):
        store(false_booking(name))
    log_in(page, reviewer)
    with page.expect_request_finished(lambda request: "/ahead/" in request.url):
        page.goto("/review/")
    with page.expect_response("**/save/") as saving:
        press(page, "C", "Enter")
    assert "<h1>" not in saving.value.text()
    expect_call(page, "later $& <!-- bar -->")
    expect(page.get_by_role("status")).to_contain_text("Saved sooner")
    sooner = Review.objects.get().call_id
    with page.expect_request_finished(lambda request: f"/{sooner}/ahead/" in request.url):
        press(page, "z")
    expect_call(page, "sooner")

    # An undo that overtakes its save still holds when another call than the expected one follows.
    store(false_booking("newest"))
    held = []
    page.route("**/save/", lambda route: held.append(route), times=1)
    with page.expect_request("**/save/"):
        press(page, "Enter")
    expect_call(page, "later $& <!-- bar -->")
    press(page, "z")
    held[0].continue_()
    expect_call(page, "sooner")
    assert not Review.objects.standing().exists()


def test_a_save_goes_on_behind_the_next_call_and_comes_back_if_it_fails(
    page, agent, reviewer, console_errors
):
    for name in ("second", "first"):
        store(false_booking(name))
    held = []
    page.route("**/save/", lambda route: held.append(route), times=1)
    log_in(page, reviewer)
    with page.expect_request_finished(lambda request: "/ahead/" in request.url):
        page.goto("/review/")
    press(page, "r", "C", "n", "x", "Escape", "g")

    expect_call(page, "second")
    press(page, "u", "C", "Enter")
    assert not Review.objects.exists()
    held[0].abort()
    expect_call(page, "first")
    expect(page.locator("#problem")).to_contain_text("Not saved: the server could not be reached")
    console_errors.clear()

    press(page, "g")
    expect_call(page, "second")
    expect(page.locator(".finding").first).to_have_attribute("data-state", "unsure")
    saved = Review.objects.get()
    assert (saved.call.external_id, saved.note, bool(saved.promoted_at)) == ("first", "x", True)
    assert saved.findings.filter(decision="rejected").count() == 1


def test_undo_after_a_save_reopens_the_call_with_its_decisions(page, capped):
    press(page, "C", "Enter")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    press(page, "z")
    expect_call(page, "c-1")
    expect(page.locator(".finding").first).to_have_attribute("data-state", "confirmed")
    assert not Review.objects.standing().exists()


def test_a_blind_audit_by_keyboard_carries_its_fault_into_the_review(page, agent, reviewer):
    store(booking(), audit=True)
    log_in(page, reviewer)
    page.goto("/review/")
    expect_call(page, "c-1")
    assert_accessible(page)
    key = page.locator('[data-criterion="invented_price"] [data-digit]').inner_text()
    press(page, "Enter", "ArrowDown", "ArrowDown", "ArrowDown", key)
    assert not Audit.objects.exists()
    expect(page.locator("#machine-score")).to_have_count(0)

    press(page, "s")
    expect(page.locator("#machine-score")).to_have_text("100.0")
    expect(page.locator("#findings [data-added]")).to_contain_text("turn 3")
    press(page, "Enter")
    expect(page.get_by_role("heading", name="The queue is clear")).to_be_visible()
    assert Audit.objects.get().marks.get(label="fail").turns == [3]
    assert Review.objects.get().score == 50


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_screen_its_keys_and_the_queue_are_accessible(page, capped, scheme):
    page.emulate_media(color_scheme=scheme)
    press(page, "c")
    assert_accessible(page)
    press(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Confirm all that are left")
    assert_accessible(page)
    press(page, "Escape", "q")
    expect(page.get_by_role("heading", name="Review queue")).to_be_visible()
    assert_accessible(page)


def test_a_draft_on_the_call_fetched_ahead_shows_its_score(page, agent, reviewer):
    later = store(false_booking("later"))
    store(false_booking("sooner"))
    log_in(page, reviewer)
    page.goto(f"/calls/{later.pk}/")
    expect_call(page, "later")
    press(page, *"r" * later.scorecard.deductions.count())
    with page.expect_request_finished(lambda request: "/ahead/" in request.url):
        page.goto("/review/")
    press(page, "C", "Enter")
    expect_call(page, "later")
    expect(page.locator("#reviewed-score")).to_contain_text("unsaved")
