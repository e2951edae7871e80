import gzip

from whitenoise.middleware import WhiteNoiseMiddleware

from qa.hosting.middleware import compress_static_files


def test_a_static_file_is_compressed_and_sent_only_once(client, rf, db):
    asked = {"Accept-Encoding": "gzip"}
    first = client.get("/static/js/app.js", headers=asked)
    assert b"addEventListener" in gzip.decompress(first.getvalue())
    again = client.get("/static/js/app.js", headers=asked | {"If-None-Match": first["ETag"]})
    assert again.status_code == 304
    # Django's test client would drop a body that a 304 or a HEAD should never have had.
    serve = compress_static_files(WhiteNoiseMiddleware(None))
    assert serve(again.wsgi_request).getvalue() == b""
    assert serve(rf.head("/static/js/app.js", headers=asked)).getvalue() == b""
    assert "Content-Encoding" not in client.get("/login/", headers=asked)
