"""The time from a request's first byte to its answer's last, on loopback, one at a time."""

import time
from collections import defaultdict
from http.client import HTTPConnection, HTTPMessage
from itertools import cycle, islice
from statistics import median, quantiles
from urllib.parse import urlencode, urlsplit

from benchmarks.scale.server import serving, session_cookie
from benchmarks.scale.visits import ADDRESSES, review_two_calls

REQUESTS, WARM_UP = 120, 20
CSRF_TOKEN = "x" * 32


def measure() -> None:
    times: dict[str, list[tuple[float, str]]] = defaultdict(list)
    cookies = f"{'='.join(session_cookie())}; csrftoken={CSRF_TOKEN}"
    with serving() as server:
        connection = HTTPConnection(urlsplit(server.url).netloc)

        def send(
            name: str, address: str, form: dict[str, str] | None, extra: dict[str, str]
        ) -> tuple[str, HTTPMessage]:
            headers = {"Cookie": cookies, "X-CSRFToken": CSRF_TOKEN, **extra}
            if form:
                headers["Content-Type"] = "application/x-www-form-urlencoded"
            start = time.perf_counter()
            connection.request("POST" if form else "GET", address, urlencode(form or {}), headers)
            response = connection.getresponse()
            page = response.read()
            times[name].append(((time.perf_counter() - start) * 1000, address))
            assert response.status == 200, f"{address} answered {response.status}"
            return page.decode(), response.headers

        for _ in range(WARM_UP + REQUESTS):
            review_two_calls(send)
        for name, addresses in ADDRESSES.items():
            for address in islice(cycle(addresses), WARM_UP + REQUESTS):
                send(name, address, None, {})

    for name, taken in times.items():
        ms = [ms for ms, _ in taken[WARM_UP:]]
        print(
            f"{name}: p95 {quantiles(ms, n=20)[-1]:.1f} ms, median {median(ms):.1f} ms "
            f"({len(ms)} requests; slowest {max(taken[WARM_UP:])[1]})"
        )
