"""A real OpenID Connect provider on loopback, in a process of its own."""

import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest


class Provider:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"

    def register(self, site):
        httpx2.put(f"{self.url}/client", content=f"{site}/login/oidc/done/").raise_for_status()

    def add(self, subject, email, is_verified=True):
        self.give(subject, {"email": email, "email_verified": is_verified})

    def give(self, subject, claims):
        httpx2.put(f"{self.url}/users/{subject}", json=claims).raise_for_status()

    def approve(self, address, subject):
        """Log in there, and return the path and query that the browser is sent back to."""
        with httpx2.Client(base_url=self.url) as browser:
            browser.post("/login/?next=/", data={"sub": subject})
            back = urlsplit(browser.get(address).headers["Location"])
        return f"{back.path}?{back.query}"


@pytest.fixture(scope="module")
def _identity_site(tmp_path_factory):
    site = Path(__file__).with_name("identity_site.py")
    command = [sys.executable, "-P", site, tmp_path_factory.mktemp("identity")]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield Provider(int(process.stdout.readline()))
        finally:
            process.terminate()


@pytest.fixture
def identity_provider(_identity_site, settings):
    client = {"client_id": "callqa", "client_secret": "secret", "name": "Acme ID"}
    settings.CALLQA_OIDC = client | {"issuer": _identity_site.url}
    _identity_site.register("http://localhost")
    return _identity_site
