"""What a person decides on the review screen is what is stored, shown and counted."""

import pytest
from playwright.sync_api import expect

from qa.agents.judges import current_judge
from qa.gold.acceptance import accept_judge
from qa.gold.labels import promote_review
from qa.reviews.models import Audit, Review
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import LINES, booking, false_booking, rescore, store, store_file
from tests.support.gold import CLAIM, challenge, import_rows, waive_the_rest
from tests.support.reviews import review


@pytest.fixture(autouse=True)
def _logged_in(page, agent, admin):
    log_in(page, admin)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def submit(page, *keys):
    """Press keys, the last of which brings another screen."""
    page.evaluate("document.getElementById('review').dataset.old = ''")
    press(page, *keys)
    expect(page.locator("#review[data-old]")).to_have_count(0)


def labels(call):
    return list(call.gold_labels.standing().filter(criterion=CLAIM).values_list("label", flat=True))


def test_undo_returns_to_its_finding_and_stops_at_this_call(page):
    second, first = store(false_booking("second")), store_file("elevenlabs_failed_empty.json")
    page.goto(f"/review/{first.pk}/")
    submit(page, "C", "Enter")
    expect(page.get_by_role("status")).to_contain_text(f"at {first.score:.1f}")

    press(page, "r", "z")
    expect(page.locator(".item.current")).to_contain_text("False confirmation")
    press(page, "z")
    expect(page.locator("#problem")).to_contain_text("nothing more to undo")
    assert first.reviews.standing().exists()

    submit(page, "C", "g")
    submit(page, "z")
    expect(page.locator("#undone")).to_contain_text("second is withdrawn, with its gold labels")
    assert labels(second) == []


def test_keys_pressed_before_the_scripts_arrive_count_in_order(page):
    store(booking(), audit=True)
    held = []
    page.route("**/js/review/audit.js", lambda route: held.append(route), times=1)
    page.goto("/review/", wait_until="commit")
    key = page.locator('[data-criterion="invented_price"] [data-digit]').inner_text()
    press(page, key, "s")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("#reviewed-score")).to_contain_text("50.0")
    assert Audit.objects.get().marks.get(label="fail").criterion == "invented_price"

    # The reviewer leaves before saving, and the cap is neither lost nor out of the queue.
    page.goto("/calls/?standing_cap=invented_price")
    expect(page.get_by_role("row").last).to_contain_text("50.0")
    page.goto("/review/")
    expect(page.locator("#findings [data-added]")).to_contain_text("Invented price")


def test_an_audit_is_not_passed_on_keys_lost_between_two_calls(page):
    store(false_booking("flagged"))
    store(booking("drawn"), audit=True)
    held = []
    page.route("**/save/", lambda route: held.append(route))
    page.route("**/ahead/", lambda route: route.fulfill(status=204))
    page.goto("/review/")
    with page.expect_request("**/save/"):
        press(page, "C", "Enter")
    press(page, "1")
    held[0].continue_()
    expect(page.locator("#problem")).to_contain_text("were not used")
    press(page, "s")
    expect(page.locator("#problem")).to_contain_text("Press again")
    assert not Audit.objects.exists()


def test_labels_follow_a_correction_an_undo_and_a_colleague(page, reviewer, console_errors):
    call = store(false_booking())
    page.goto(call.get_absolute_url())
    submit(page, "C", "g")
    page.locator(f"[data-criterion={CLAIM}] [data-choice=rejected]").click()
    submit(page, "Enter")
    assert labels(call) == ["pass"]
    submit(page, "z")
    assert labels(call) == ["fail"]

    page.reload()
    promote_review(review=review(call, reviewer, "rejected"), user=reviewer)
    press(page, "n")
    page.keyboard.type("Heard it twice")
    press(page, "Escape", "g")
    expect(page.locator("#problem")).to_contain_text("reviewer has saved a review of this call")
    assert Review.objects.current().get().reviewer == reviewer
    console_errors.clear()
    assert_accessible(page)
    page.get_by_role("button", name="Replace it with mine").click()
    expect(page.get_by_role("status")).to_contain_text("as gold.")
    expect(page.get_by_role("status")).to_contain_text("disputed label")
    assert (Review.objects.current().get().note, labels(call)) == ("Heard it twice", ["disputed"])


def test_a_review_of_an_older_scorecard_says_so_and_is_carried_over(page, admin):
    call = store(false_booking())
    reviewed = review(call, admin).score
    rescore(call, deductions=(), caps=(), score=100, band="excellent")
    page.goto(call.get_absolute_url())
    expect(page.locator("#older-review")).to_contain_text("reviewed an earlier scorecard")
    expect(page.locator(f"[data-added][data-criterion={CLAIM}]")).to_be_visible()
    submit(page, "Enter")
    expect(page.locator("#reviewed-score")).to_contain_text(f"{reviewed:.1f}")
    expect(page.locator("#older-review")).to_have_count(0)


def test_a_false_pass_opens_at_the_turns_that_were_missed(page, agent):
    store(false_booking(lines=[*LINES[:2], *["Let me see.", "Mm-hm."] * 20, *LINES[2:]]))
    import_rows(agent, "c-1,invented_price,fail,21", header="call_id,criterion,label,turns")
    for address in ("/calibration/criteria/invented_price/", "/calibration/misses/"):
        page.goto(address)
        page.get_by_role("link", name="c-1", exact=True).click()
        expect(page.locator("#sought")).to_contain_text("Invented price: labelled fail, on turn 21")
        expect(page.locator(".turn.cited")).to_have_id("turn-21")
        expect(page.locator(".turn.cited")).to_be_in_viewport()
        expect(page.locator(".item.current")).to_have_count(0)


def test_a_limit_that_would_suspend_the_judge_asks_first_and_says_why(page, agent, admin):
    challenge(agent, tp=39, tn=1)
    waive_the_rest(agent)
    accept_judge(judge=current_judge(agent), user=admin)
    page.goto("/calibration/acceptance/")
    limit = page.get_by_label("False confirmation: false-pass limit")
    limit.fill("5")
    limit.press("Enter")
    expect(page.locator("#limits [role=alert]")).to_contain_text("tightened from 10% to 5%")
    assert current_judge(agent).is_accepted
    assert not agent.limits.exists()
    page.get_by_label("Suspend the judge").check()
    limit.press("Enter")
    expect(page.get_by_text("The judge is suspended.")).to_contain_text("from 10% to 5%")
    assert not current_judge(agent).is_accepted
