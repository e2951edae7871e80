import os

import pytest
from django.core.exceptions import ImproperlyConfigured
from pgmq.base import PGMQConfig
from psycopg.conninfo import conninfo_to_dict

from qa.hosting import environment
from qa.hosting.broker import pgmq_address


@pytest.mark.parametrize("typed", ["https://qa.example.com", " https://QA.example.com/ "])
def test_the_public_address_is_read_however_it_was_typed(monkeypatch, typed):
    monkeypatch.setenv("CALLQA_PUBLIC_URL", typed)
    assert environment.public_url() == "https://qa.example.com"


@pytest.mark.parametrize("typed", ["qa.example.com", "https://example.com/qa", "https://a:b"])
def test_a_public_address_that_cannot_work_is_named(monkeypatch, typed):
    monkeypatch.setenv("CALLQA_PUBLIC_URL", typed)
    with pytest.raises(ImproperlyConfigured, match="CALLQA_PUBLIC_URL"):
        environment.public_url()


def test_the_mail_server_is_read_from_one_address(monkeypatch):
    monkeypatch.setenv("CALLQA_EMAIL_URL", "smtp+tls://qa%40example.com:p%2Fw@mail.example.com:587")
    server = environment.email()
    assert (server["EMAIL_HOST_USER"], server["EMAIL_HOST_PASSWORD"]) == ("qa@example.com", "p/w")
    assert server["EMAIL_USE_TLS"]


def test_the_secret_key_is_made_once_and_kept_private(tmp_path):
    assert environment.stored_secret_key(tmp_path) == environment.stored_secret_key(tmp_path)
    assert (tmp_path / "secret_key").stat().st_mode & 0o777 == 0o600


def test_the_queue_keeps_an_awkward_password_and_the_tls_mode(monkeypatch):
    monkeypatch.setenv("PGSSLMODE", "prefer")
    password = "it's a \\ secret"
    address = pgmq_address({"host": "/a b", "password": password, "sslmode": "require"})
    used = conninfo_to_dict(PGMQConfig(conn_string=address).dsn)
    assert (used["host"], used["password"]) == ("/a b", password)
    assert os.environ["PGSSLMODE"] == "require"
