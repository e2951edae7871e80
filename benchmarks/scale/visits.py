"""What a reviewer asks of the server, under the name of the figure that it counts towards."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from html import unescape
from typing import Any

from qa.web.review.screen import AHEAD

Send = Callable[[str, str, dict[str, str] | None, dict[str, str]], tuple[str, Any]]
"""Takes the figure's name, an address, a POST's form and headers. Returns page and headers."""

HTMX = {"HX-Request": "true"}
_LAST_WEEK = f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%d}"
ADDRESSES = {
    "Filtered list": (
        "/calls/",
        "/calls/?band=failed",
        "/calls/?version=v1",
        "/calls/?criterion=invented_price&version=v3",
        "/calls/?cap=any&order=lowest",
        f"/calls/?outcome=rescheduled&since={_LAST_WEEK}",
        "/calls/?dimension=reliability&review=unreviewed",
        "/calls/?criterion=loop",
        "/calls/?review=reviewed",
        "/calls/?confirmed=loop",
        "/calls/?intent=cancel",
    ),
    "Search": (
        "/calls/?q=water+heater",
        "/calls/?q=beagle+recital",
        "/calls/?q=%22warm+air%22",
        "/calls/?q=Pruitt+Kestrel",
        "/calls/?q=zeppelin",
        "/calls/?q=warranty&band=good",
        "/calls/?q=512-555-0142",
        "/calls/?q=sample-1-7",
    ),
    "Overview": ("/",),
    "Calibration": ("/calibration/",),
}


def review_two_calls(send: Send) -> None:
    """Save one call as the browser does, and one as it does when nothing was fetched ahead."""
    for is_ahead in (True, False):
        screen, _ = send("Open the next call", "/review/?only=flagged", None, {})
        address = re.search(r'id="decide"[^>]* hx-post="([^"]+)"', screen)
        scorecard = re.search(r'data-scorecard="(\d+)"', screen)
        assert address, "The review queue is empty."
        assert scorecard
        decided = dict.fromkeys(re.findall(r'data-deduction="(\d+)"', screen), "confirmed")
        seen = datetime.now(UTC).isoformat()
        draft = json.dumps(
            {"scorecard": int(scorecard[1]), "deductions": decided, "based_on": seen}
        )
        name, save, headers = "Save and send the next call", unescape(address[1]), HTMX.copy()
        if is_ahead:
            _, answer = send("Fetch ahead", save.replace("/save/", "/ahead/"), None, {})
            name, headers[AHEAD] = "Save a review", answer[AHEAD]
        saved, _ = send(name, save, {"draft": draft, "in_queue": "1"}, headers)
        assert 'id="undo-save"' in saved
