"""What a reviewer asks of the server, under the name of the figure that it counts towards."""

import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from html import unescape

Send = Callable[[str, str, dict[str, str] | None], str]
"""Takes the figure's name, an address and, for a POST, the form. Returns the page."""

_LAST_WEEK = f"{datetime.now(UTC) - timedelta(days=7):%Y-%m-%d}"
ADDRESSES = {
    "Filtered list": (
        "/calls/",
        "/calls/?band=failed",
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


def review_a_call(send: Send) -> None:
    """Open the next flagged call, confirm its findings and save. Saving opens the one after."""
    screen = send("Open the next call", "/review/?only=flagged", None)
    address = re.search(r'id="decide"[^>]* hx-post="([^"]+)"', screen)
    scorecard = re.search(r'data-scorecard="(\d+)"', screen)
    assert address, "The review queue is empty."
    assert scorecard
    decided = dict.fromkeys(re.findall(r'data-deduction="(\d+)"', screen), "confirmed")
    draft = json.dumps({"scorecard": int(scorecard[1]), "deductions": decided})
    saved = send("Save a review", unescape(address[1]), {"draft": draft, "in_queue": "1"})
    assert 'id="undo-save"' in saved
