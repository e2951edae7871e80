"""Django reads a request without a Content-Length as empty. ElevenLabs sends audio that way."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_BLOCK = 2**20


def with_content_length(application: WSGIApplication, *, limit: int) -> WSGIApplication:
    """Measure a chunked body first. Waitress does so itself; gunicorn and granian do not."""

    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        chunked = "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower()
        if not chunked or environ.get("CONTENT_LENGTH"):
            return application(environ, start_response)
        with SpooledTemporaryFile(max_size=_BLOCK) as body:
            while block := environ["wsgi.input"].read(_BLOCK):
                body.write(block)
                if body.tell() > limit:
                    start_response("413 Content Too Large", [("Content-Type", "text/plain")])
                    return [f"The limit for a request is {limit} bytes.".encode()]
            environ |= {"CONTENT_LENGTH": str(body.tell()), "wsgi.input": body}
            body.seek(0)
            return application(environ, start_response)

    return measured
