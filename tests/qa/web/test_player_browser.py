from io import BytesIO

from playwright.sync_api import expect

from qa.calls.models import Call
from qa.ingest.models import Mistranscription
from qa.ingest.recordings import upload_recording
from tests.support import timings
from tests.support.browser import assert_accessible, log_in
from tests.support.calls import store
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


def test_the_waveform_marks_findings_and_keys_play_what_they_cite(page, admin, agent):
    turns = [
        *(timings.caller(1, 6), timings.agent(5, 8), timings.caller(9, 11, text="The other one.")),
        timings.agent(20, 24, text="One moment, please."),
    ]
    call = store(timings.timed(*turns, tool_calls=[{"name": "get_visit", "after_turn": 3}]))
    upload_recording(call=call, file=BytesIO(silence(25)), user=admin)
    log_in(page, admin)
    page.goto(call.get_absolute_url())
    audio = page.locator("audio")

    def position():
        return audio.evaluate("audio => audio.currentTime")

    for mark, count in ((".overlap", 1), (".silence", 1), (".tool", 1), (".found rect", 2)):
        expect(page.locator(f"#waveform svg {mark}")).to_have_count(count)
    for key in "]]]]]m":
        page.keyboard.press(key)
    expect(page.locator(".turn.playing")).to_have_id("turn-2")
    expect(audio).to_have_js_property("paused", True)
    assert 7.5 <= position() < 11

    for key in "pjp":
        page.keyboard.press(key)
    assert position() >= 20
    expect(audio).to_have_js_property("paused", False)
    page.locator("[data-criterion=talks_over] a[href='#turn-1']").click()
    assert 1 <= position() < 20
