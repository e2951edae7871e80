"""Sending one email, with errors that say what to mend."""

import smtplib

from django.conf import settings
from django.core.mail import EmailMessage

from scoring.errors import AttemptError

NO_MAIL_SERVER = "No mail server is set. Set CALLQA_EMAIL_URL and restart callqa."


class SendError(AttemptError):
    """Its message is shown to admins, so it never holds a webhook's address or a password."""


def send_mail(*, to: str, subject: str, body: str) -> None:
    if not settings.CALLQA_EMAIL_ENABLED:
        raise SendError(NO_MAIL_SERVER, retryable=False)
    email = EmailMessage(
        f"[callqa] {subject}",
        f"{body}\n",
        to=[to],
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


def _refusal(what: str, code: int) -> SendError:
    return SendError(f"The mail server refused {what} ({code}).", retryable=code < 500)
