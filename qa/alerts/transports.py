"""Putting one message on the wire."""

import html
import re
import smtplib
from collections.abc import Callable

import httpx2
from django.conf import settings
from django.core.mail import EmailMessage

from qa.agents.cipher import decrypt
from qa.alerts.models import Channel, Message

TIMEOUT_S = 10
NO_MAIL_SERVER = "No mail server is set. Set CALLQA_EMAIL_URL and restart callqa."
_SLACK_ERROR = re.compile(r"[a-z_]{1,60}")
# Slack leaves these alone, but servers that copy its webhook make mentions and links of them.
_CHAT_MARKUP = re.compile(r"@(?=\w)|\](?=\()")


class SendError(Exception):
    """Its message is shown to admins, so it never holds a webhook's address or a password."""

    def __init__(self, message: str, *, retryable: bool) -> None:
        super().__init__(message)
        self.retryable = retryable


def send_email(message: Message) -> None:
    if not settings.CALLQA_EMAIL_ENABLED:
        raise SendError(NO_MAIL_SERVER, retryable=False)
    email = EmailMessage(
        f"[callqa] {message.subject}",
        f"{message.body}\n",
        to=[message.channel.name],
        headers={"Auto-Submitted": "auto-generated"},
    )
    try:
        email.send()
    except smtplib.SMTPRecipientsRefused as error:
        ((code, _),) = error.recipients.values()
        raise _refusal("the address", code) from error
    except smtplib.SMTPAuthenticationError as error:
        raise _refusal("the user and password in CALLQA_EMAIL_URL", error.smtp_code) from error
    except smtplib.SMTPSenderRefused as error:
        raise _refusal("the sender in CALLQA_EMAIL_FROM", error.smtp_code) from error
    except smtplib.SMTPResponseException as error:
        raise _refusal("the message", error.smtp_code) from error
    except OSError as error:
        problem = f"Could not use the mail server in CALLQA_EMAIL_URL: {error}"
        raise SendError(problem, retryable=True) from error


def post_to_webhook(message: Message) -> None:
    if not (url := decrypt(message.channel.encrypted_url)):
        problem = "The address was saved under another CALLQA_SECRET_KEY. Enter it again."
        raise SendError(problem, retryable=False)
    # An alert's body opens with its subject already.
    has_heading = message.subject.startswith(message.body.partition("\n")[0])
    text = message.body if has_heading else f"{message.subject}\n\n{message.body}"
    payload = {
        "text": _CHAT_MARKUP.sub("\\g<0>\N{ZERO WIDTH SPACE}", html.escape(text, quote=False)),
        "mrkdwn": False,
        "unfurl_links": False,
    }
    try:
        response = httpx2.post(url, json=payload, timeout=TIMEOUT_S)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        problem = f"Could not reach the webhook ({type(error).__name__})."
        raise SendError(problem, retryable=True) from error
    if not response.is_success:
        cause = f" ({response.text})" if _SLACK_ERROR.fullmatch(response.text) else ""
        retryable = response.is_server_error or response.status_code in (408, 429)
        advice = "" if retryable else " Check its address."
        problem = f"The webhook answered {response.status_code}{cause}.{advice}"
        raise SendError(problem, retryable=retryable)


def _refusal(what: str, code: int) -> SendError:
    return SendError(f"The mail server refused {what} ({code}).", retryable=code < 500)


TRANSPORTS: dict[str, Callable[[Message], None]] = {
    Channel.Kind.EMAIL: send_email,
    Channel.Kind.WEBHOOK: post_to_webhook,
}
