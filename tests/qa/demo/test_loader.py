from qa.accounts.models import User
from qa.demo.loader import demo_state, fill_demo, wait_for_loader


def test_a_loader_that_fails_lets_the_worker_go_and_the_pages_say_so(
    db, client, settings, monkeypatch, tmp_path
):
    settings.CALLQA_DEMO, settings.CALLQA_DATA_DIR = True, tmp_path
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "no_such_settings")
    assert demo_state() == "loaded"

    fill_demo(print)
    wait_for_loader()

    client.force_login(User.objects.get())
    assert "Only part of it loaded" in client.get("/calls/").text
