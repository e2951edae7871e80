"""Log in with what `callqa serve` printed, then fetch the main pages and all their assets."""

import re
import sys

import httpx2

PAGES = ["/", "/review/", "/calls/", "/calibration/", "/scenarios/", "/releases/", "/admin/"]

banner = sys.stdin.read()
[address] = re.findall(r"running at (\S+)", banner)
[password] = re.findall(r"Password: (\S+)", banner)

with httpx2.Client(base_url=address, follow_redirects=True, timeout=60, trust_env=False) as web:
    login = web.get("/calls/").raise_for_status()
    form = {"csrfmiddlewaretoken": web.cookies["csrftoken"], "username": "admin"}
    web.post(login.url, data=form | {"password": password}).raise_for_status()
    assets = set()
    for path in PAGES:
        page = web.get(path).raise_for_status()
        assert page.url.path != login.url.path, f"{path} asked for a login again"
        assets.update(re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text))
    assert assets, "No page links to a static file"
    for asset in assets:
        web.get(asset).raise_for_status()
print(f"The installed wheel served {len(PAGES)} pages and {len(assets)} assets.")
