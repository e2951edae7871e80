import io
import json
import logging
import sys

from django.core.handlers.wsgi import WSGIRequest

from qa.content_length import with_content_length
from qa.hosting.logs import PrivateFormatter


def post_chunked(body, limit):
    statuses = []
    echo = with_content_length(lambda environ, _: [WSGIRequest(environ).body], limit=limit)
    environ = {"REQUEST_METHOD": "POST", "HTTP_TRANSFER_ENCODING": "chunked"}
    reply = echo(environ | {"wsgi.input": io.BytesIO(body)}, lambda code, _: statuses.append(code))
    return statuses, b"".join(reply)


def test_a_chunked_body_reaches_django_whole():
    body = b"audio" * 500_000
    assert post_chunked(body, limit=len(body)) == ([], body)


def test_a_chunked_body_over_the_limit_is_refused():
    assert post_chunked(b"audio", limit=4)[0] == ["413 Content Too Large"]


def test_logs_keep_where_an_error_happened_but_not_what_it_quoted():
    said = "I live at 12 Elm Street"
    try:
        int(said)
    except ValueError as error:
        arguments = ("+15125550142", "dana@example.com", error)
        record = logging.LogRecord(
            "qa", logging.ERROR, "", 0, "%s %s %r", arguments, sys.exc_info()
        )
    entry = json.loads(PrivateFormatter(as_json=True).format(record))
    assert entry["message"] == "(withheld) (withheld) 'ValueError'"
    assert "int(said)" in entry["traceback"]
    assert "Elm" not in entry["traceback"]


def test_a_refused_page_is_logged_in_one_line(client, viewer, caplog):
    client.force_login(viewer)
    client.get("/settings/")
    (record,) = caplog.records
    assert PrivateFormatter(as_json=False).format(record).endswith("denied): /settings/")
