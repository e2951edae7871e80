"""A mailbox and a chat room on loopback, each with a channel that hears everything."""

import email
import email.policy
import socket
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from django.utils import timezone

from qa.alerts.channels import save_channel
from qa.alerts.models import Topic
from qa.alerts.sweep import sweep
from tests.support.jobs import run_later
from tests.support.vendor_server import VendorServer

SITE = "https://qa.example.com"


def add_channel(user, address, topics=Topic.values, agent=None):
    return save_channel(address=address, topics=topics, agent=agent, site=SITE, user=user)


def sweep_after(**later):
    run_later(**later or {"seconds": 0})
    sweep(timezone.now() + timedelta(**later))


class Chat(VendorServer):
    credentials = ("content-type", "application/json")

    @property
    def texts(self):
        return [request.json["text"] for request in self.requests]


class Mailbox:
    def __init__(self):
        self.letters = []
        self.refusals = []

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if self.refusals:
            return self.refusals.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        letter.recipients = envelope.rcpt_tos
        self.letters.append(letter)
        return "250 OK"


@pytest.fixture
def chat(admin):
    with Chat() as server:
        server.route("POST", "/services/{key}", lambda request, key: b"ok")
        server.address = f"{server.url}/services/T0-B0-secretsecret"
        server.channel = add_channel(admin, server.address)
        yield server


@pytest.fixture
def mailbox(admin, settings):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    box = Mailbox()
    server = Controller(box, "127.0.0.1", port, server_hostname="localhost")
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.CALLQA_EMAIL_ENABLED, settings.EMAIL_HOST, settings.EMAIL_PORT = (
        True,
        "127.0.0.1",
        port,
    )
    box.channel = add_channel(admin, "lead@example.com")
    yield box
    server.stop()
