from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.calls import false_booking, store
from tests.support.routes import all_routes, furnish, furnish_releases

# The most queries that each page may make.
PAGES = {
    "account:index": 2,
    "account:set_password": 2,
    "account:tokens": 3,
    "alerts:index": 5,
    "calibration:acceptance": 17,
    "calibration:adjudication": 8,
    "calibration:call_labels": 6,
    "calibration:criterion": 10,
    "calibration:index": 16,
    "calibration:judge": 14,
    "calibration:judges": 11,
    "calibration:labels": 7,
    "calibration:misses": 8,
    "calibration:planted": 13,
    "calibration:planted_case": 7,
    "calibration:progress": 4,
    "calibration:scores": 7,
    "calls:conflicts": 3,
    "calls:detail": 20,
    "calls:fields": 3,
    "calls:list": 12,
    "calls:upload": 6,
    "connections:deliveries": 6,
    "connections:index": 16,
    "connections:mistranscribed": 5,
    "connections:provider": 5,
    "connections:sender": 17,
    "connections:status": 12,
    "fixes:bookings": 14,
    "fixes:calculator": 2,
    "fixes:correct": 8,
    "fixes:deployment": 4,
    "fixes:deployments": 7,
    "fixes:edit": 6,
    "fixes:edit_prompt": 5,
    "fixes:fix": 20,
    "fixes:follow_ups": 10,
    "fixes:list": 14,
    "fixes:pattern": 17,
    "fixes:record": 5,
    "fixes:start": 8,
    "fixes:tracked": 8,
    "login": 2,
    "mentions": 3,
    "overview:index": 43,
    "recordings:player": 5,
    "recordings:waveform": 7,
    "releases:baselines": 6,
    "releases:change": 6,
    "releases:describe": 12,
    "releases:list": 7,
    "releases:progress": 4,
    "releases:run": 7,
    "review:ahead": 14,
    "review:assign": 5,
    "review:assign_list": 4,
    "review:call": 24,
    "review:comment_form": 6,
    "review:new_comment": 5,
    "review:next": 17,
    "review:queue": 10,
    "review:team": 15,
    "rubric:criterion": 4,
    "rubric:edit": 4,
    "rubric:facts": 6,
    "rubric:history": 5,
    "rubric:index": 7,
    "rubric:new_criterion": 4,
    "rubric:rescore_status": 9,
    "rubric:setup": 11,
    "rubric:tools": 10,
    "rubric:version": 6,
    "rubric:weights": 5,
    "scenarios:coverage": 10,
    "scenarios:detail": 13,
    "scenarios:edit": 8,
    "scenarios:edit_file": 7,
    "scenarios:history": 6,
    "scenarios:list": 8,
    "scenarios:new": 8,
    "scenarios:promote": 7,
    "scenarios:proof": 5,
    "scenarios:propose": 13,
    "scenarios:results": 7,
    "settings:agent": 7,
    "settings:audit_log": 5,
    "settings:jobs": 7,
    "settings:deployment": 8,
    "settings:index": 3,
    "settings:privacy": 6,
    "settings:users": 5,
    "worklists:index": 5,
}


def queries_of(client, path):
    """Of a second visit, since a first may bring totals up to date. None unless it is a page."""
    client.get(path)
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as queries:
        response = client.get(path)
    is_page = response.status_code == 200 and response["Content-Type"].startswith("text/html")
    return len(queries) if is_page else None


def test_every_page_has_its_number_of_queries_pinned(client, admin):
    furnish()
    furnish_releases()
    client.force_login(admin)
    routes = [route for route in all_routes() if not route.name.startswith(("admin:", "api:"))]
    made = {route.name: count for route in routes if (count := queries_of(client, route.path))}
    assert made.keys() == PAGES.keys()
    assert {name: count for name, count in made.items() if count > PAGES[name]} == {}


def test_the_call_list_makes_no_query_for_each_call(client, viewer):
    client.force_login(viewer)
    paths = ("/calls/", "/calls/?band=failed", "/calls/?q=booked")
    for numbers in (range(1), range(1, 12)):
        for number in numbers:
            store(false_booking(f"c-{number}"))
        assert all(client.get(path).text.count("data-line>") == numbers.stop for path in paths)
        assert [queries_of(client, path) for path in paths] == [11, 11, 13]
