from playwright.sync_api import expect

from qa.calls.models import Call
from qa.ingest.models import Mistranscription
from tests.support.browser import assert_accessible, log_in
from tests.support.webhooks import BOOKED, SECRET, deliver, example, silence


def test_an_admin_connects_a_platform_and_listens_to_its_first_call(page, admin, agent):
    agent.audit_rate = 0
    agent.save()
    log_in(page, admin)
    page.goto("/connections/")
    page.get_by_role("link", name="Set up ElevenLabs").click()
    page.get_by_label("Secret", exact=True).fill(SECRET)
    page.get_by_role("button", name="Save the secret").click()
    expect(page.get_by_text("Nothing received yet")).to_be_visible()
    assert_accessible(page)
    deliver("elevenlabs", example(BOOKED))
    call = Call.objects.get()

    page.goto(call.get_absolute_url())
    for label, seconds in (("Upload audio", 12), ("Replace", 45)):
        page.get_by_label(label).set_input_files(
            {"name": "call.wav", "mimeType": "audio/wav", "buffer": silence(seconds)}
        )
        expect(page.locator("[data-elapsed]")).to_have_text(f"0:00 / 0:{seconds}")
    audio, playing = page.locator("audio"), page.locator(".turn.playing")

    page.locator("#turn-3 .turn-text").click()
    page.keyboard.press("p")
    expect(audio).to_have_js_property("paused", True)
    assert audio.evaluate("audio => audio.currentTime") >= call.turns.get(number=3).at_s > 0
    expect(playing).to_have_id("turn-3")
    page.keyboard.press("t")
    expect(page.locator("#turn-3")).to_contain_text("Mis-transcribed")
    assert Mistranscription.objects.get().turn.number == 3
    assert_accessible(page)

    for key in "]]]][p":
        page.keyboard.press(key)
    expect(audio).to_have_js_property("playbackRate", 1.75)
    expect(playing).not_to_have_id("turn-3", timeout=15_000)
