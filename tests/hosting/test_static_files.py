import gzip


def test_a_static_file_is_compressed_and_sent_only_once(client, db):
    asked = {"Accept-Encoding": "gzip"}
    first = client.get("/static/js/app.js", headers=asked)
    assert b"addEventListener" in gzip.decompress(first.getvalue())
    again = client.get("/static/js/app.js", headers=asked | {"If-None-Match": first["ETag"]})
    assert again.status_code == 304
    assert "Content-Encoding" not in client.get("/login/", headers=asked)
