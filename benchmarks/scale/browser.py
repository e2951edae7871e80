"""The review screen in Chromium: its weight with an empty cache, and save key to next call."""

import shutil
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.scale.server import serving, session_cookie

SAVES, WARM_UP = 40, 5
READING_MS = 300
"""A pause before each save, in which the draft's score preview returns, as it does for a person."""

# From the key's own timestamp until the frame that shows the next call has been painted.
_WATCH = """() => {
  window.shown = new Promise((resolve) => addEventListener("keydown", (key) => {
    const old = document.getElementById("review");
    const look = () => {
      if (old.isConnected) return requestAnimationFrame(look);
      setTimeout(() => resolve(performance.now() - key.timeStamp));
    };
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""
_SIZES = """() => ["navigation", "resource"]
  .flatMap((type) => performance.getEntriesByType(type)).map((entry) => entry.transferSize)"""


def measure() -> None:
    name, value = session_cookie()
    with serving() as server, sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("chromium-browser")
        context = playwright.chromium.launch(executable_path=chromium).new_context()
        context.add_cookies([{"name": name, "value": value, "url": server.url}])
        page = context.new_page()
        page.goto(f"{server.url}/review/?only=flagged", wait_until="networkidle")
        sizes = page.evaluate(_SIZES)
        print(f"Review page, cold: {sum(sizes) / 1000:.0f} kB in {len(sizes)} requests")
        times = [_save(page) for _ in range(WARM_UP + SAVES)][WARM_UP:]
    print(f"Save key to next call: median {median(times):.0f} ms ({len(times)} saves)")


def _save(page: Page) -> float:
    for _ in range(page.locator("[data-deduction]").count()):
        page.keyboard.press("c")
    page.wait_for_timeout(READING_MS)
    page.evaluate(_WATCH)
    page.keyboard.press("Enter")
    taken: float = page.evaluate("() => window.shown")
    page.wait_for_selector("#undo-save")
    return taken
