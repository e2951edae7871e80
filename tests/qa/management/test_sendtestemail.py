import pytest
from django.core.management import CommandError, call_command


def test_it_sends_to_each_address(settings, mailoutbox):
    settings.CALLQA_EMAIL_ENABLED = True
    call_command("sendtestemail", "a@example.com", "b@example.com")

    assert [mail.to for mail in mailoutbox] == [["a@example.com"], ["b@example.com"]]


def test_without_a_mail_server_it_names_the_setting(settings, mailoutbox):
    settings.CALLQA_EMAIL_ENABLED = False
    with pytest.raises(CommandError, match="Set CALLQA_EMAIL_URL"):
        call_command("sendtestemail", "a@example.com")

    assert not mailoutbox
