"""Putting one message on the wire."""

import html
import re
from collections.abc import Callable

import httpx2

from qa.agents.cipher import decrypt
from qa.alerts.models import Channel, Message
from qa.mail import SendError, send_mail

TIMEOUT_S = 10
_SLACK_ERROR = re.compile(r"[a-z_]{1,60}")
# Slack leaves these alone, but servers that copy its webhook make mentions and links of them.
_CHAT_MARKUP = re.compile(r"@(?=\w)|\](?=\()")


def send_email(message: Message) -> None:
    send_mail(to=message.channel.name, subject=message.subject, body=message.body)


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


TRANSPORTS: dict[str, Callable[[Message], None]] = {
    Channel.Kind.EMAIL: send_email,
    Channel.Kind.WEBHOOK: post_to_webhook,
}
