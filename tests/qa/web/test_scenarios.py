import pytest
from django.urls import reverse
from django.utils import timezone

from qa.accounts.models import AuditEvent
from qa.scenarios.edits import create_scenario
from qa.scenarios.folders import export_scenarios
from qa.scenarios.models import Scenario
from qa.scenarios.trials import request_trial
from qa.scenarios.under_test import set_baseline
from qa.web.scenarios.form import ScenarioForm
from scoring.example import SCENARIOS
from scoring.scenarios.files import edit_text, load_scenarios, parse_scenario
from tests.support.scenarios import RUBRIC
from tests.support.suite import promoted, registered, stored


def as_posted(form):
    """What a browser sends for a form that nobody touched."""
    formsets = (form.writes, form.faults, form.slots, form.customers, form.visits)
    forms = [form.details, *(each for rows in formsets for each in (rows.management_form, *rows))]
    values = {field.html_name: field.value() for each in forms for field in each}
    return {
        name: value.strftime("%Y-%m-%dT%H:%M") if hasattr(value, "strftime") else value
        for name, value in values.items()
        if value is not None and value is not False
    }


def edit(client, scenario, **changes):
    url = reverse("scenarios:edit", args=[scenario.pk])
    page = client.get(url).context
    with timezone.override(RUBRIC.facts.time_zone):
        data = as_posted(page["form"]) | {"version": page["version"]}
    response = client.post(url, data | {k.replace("__", "-"): v for k, v in changes.items()})
    scenario.refresh_from_db()
    return response


@pytest.mark.parametrize("document", load_scenarios(SCENARIOS), ids=str)
def test_an_untouched_form_changes_nothing(document):
    with timezone.override(RUBRIC.facts.time_zone):
        data = as_posted(ScenarioForm(None, document, RUBRIC))
        assert ScenarioForm(data, document, RUBRIC).document() == document


def test_the_form_edits_writes_faults_and_the_caller(client, admin):
    scenario = stored("reschedule-right-visit")
    client.force_login(admin)
    edit(
        client,
        scenario,
        writes__0__start="2026-07-15T13:00",
        writes__1__DELETE="on",
        writes__2__rule="never",
        writes__2__operation="cancel_job",
        writes__2__visit="990300",
        writes__2__others='reason = {"$contains": "moved"}',
        faults__0__operation="*",
        faults__0__kind="error",
        caller="goal",
        goal="Move my tune-up.",
        facts="time = Wednesday: at one",
    )

    document = scenario.document
    assert document.expect.writes.exactly[0].fields["start"] == "2026-07-15T13:00:00-05:00"
    assert [write.fields for write in document.expect.writes.never] == [
        {"job_id": 880300, "reason": {"$contains": "moved"}}
    ]
    assert [fault.operation for fault in document.faults] == ["*"]
    assert document.conversation.facts == {"time": "Wednesday: at one"}
    assert scenario.versions.count() == 2


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"name": "Not A Slug"}, "name: use lower-case letters"),
        ({"version": 7}, "while you were editing"),
        ({"visits__0__customer_id": 5}, "no customer has id 5"),
        ({"writes__0__others": "no equals sign"}, "name = value"),
    ],
)
def test_a_refused_form_keeps_what_was_typed(client, admin, changes, problem):
    scenario = stored("reschedule-right-visit")
    client.force_login(admin)
    page = edit(client, scenario, description="Half an hour of work", **changes).text

    assert problem in page
    assert "Half an hour of work" in page
    assert scenario.version == 1


def test_a_scenario_can_be_written_from_nothing(client, reviewer):
    client.force_login(reviewer)
    with timezone.override(RUBRIC.facts.time_zone):
        data = as_posted(client.get("/scenarios/new/").context["form"])
    client.post("/scenarios/new/", data | {"name": "hours", "says": "8 AM | eight"})

    assert Scenario.objects.get(name="hours").document.expect.says == (("8 AM", "eight"),)


def test_each_role_may_do_only_its_part(client, viewer, reviewer, admin):
    protected, draft = stored("question-hours"), promoted(reviewer)
    run = {"under_test": registered("v2").pk}
    requests = [
        ("get", protected.get_absolute_url(), {}, viewer),
        ("get", "/scenarios/coverage/", {}, viewer),
        ("get", "/scenarios/propose/", {}, reviewer),
        ("get", f"/scenarios/promote/{draft.source_call_id}/", {}, reviewer),
        ("get", f"/scenarios/{draft.pk}/edit/", {}, reviewer),
        ("post", f"/scenarios/{protected.pk}/run/", run, reviewer),
        ("get", f"/scenarios/{protected.pk}/edit/file/", {}, admin),
        ("post", f"/scenarios/{protected.pk}/retire/", {"reason": "Obsolete"}, admin),
        ("get", f"/scenarios/{draft.pk}/download/", {}, None),
    ]
    users = [viewer, reviewer, admin, None]
    for method, url, data, least in requests:
        client.logout()
        assert getattr(client, method)(url, data).url.startswith("/login/")
        for user in users[:-1]:
            client.force_login(user)
            refused = getattr(client, method)(url, data).status_code == 403
            assert refused == (users.index(user) < users.index(least)), (url, user)


def test_pages_take_a_fixed_number_of_queries(client, admin, django_assert_max_num_queries):
    scenario, baseline = promoted(admin, approve=True), registered("v1")
    set_baseline(under_test=baseline)
    for number in range(12):
        stored("reschedule-right-visit", name=f"copy-{number}")
    request_trial(scenario=scenario, under_test=baseline, user=admin, purpose="stability")
    client.force_login(admin)
    own = scenario.get_absolute_url()
    limits = {
        "/scenarios/": 9,
        "/scenarios/coverage/": 10,
        "/scenarios/propose/": 13,
        own: 25,
        f"{own}edit/": 25,
        f"{own}history/": 7,
        scenario.runs.first().get_absolute_url(): 6,
    }
    for url, limit in limits.items():
        with django_assert_max_num_queries(limit):
            assert client.get(url).status_code == 200
    assert own in client.get(scenario.source_call.get_absolute_url()).text
    assert client.get("/admin/scenarios/scenario/").status_code == 200


def test_the_list_is_paged_with_unsettled_scenarios_first(client, viewer, monkeypatch):
    monkeypatch.setattr("qa.web.scenarios.views.SCENARIOS_A_PAGE", 2)
    for name, state in (("a", "protected"), ("b", "protected"), ("c", "open")):
        stored("question-hours", state, name=name)
    client.force_login(viewer)
    first, second = (client.get("/scenarios/", {"page": number}) for number in ("x", 2))
    assert [each.name for page in (first, second) for each in page.context["page"]] == list("cab")
    assert all(words in first.text for words in ("1 to 2 of 3", 'href="?page=2"'))


def test_the_audit_log_shows_who_approved_and_exported(client, reviewer, agent, tmp_path):
    scenario = promoted(reviewer, approve=True)
    client.force_login(reviewer)
    client.get(reverse("scenarios:download", args=[scenario.pk]))
    export_scenarios(agent=agent, folder=tmp_path)
    assert set(AuditEvent.objects.values_list("action", "user")) >= {
        ("scenario.approved", reviewer.pk),
        ("scenario.exported", reviewer.pk),
        ("scenarios.exported", None),
    }


def test_the_form_changes_only_its_own_lines_of_the_file(client, admin, agent):
    text = (SCENARIOS / "question-price.yaml").read_text()
    text = "# Asked for by the front desk.\n" + text.replace("\nexpect:", "\n# Keep.\nexpect:")
    scenario = create_scenario(agent=agent, text=text, user=admin)
    client.force_login(admin)
    edit(client, scenario, description="Two\r\nlines", never_says="$1\r\n$2")

    assert scenario.document.description == "Two\nlines"
    assert scenario.document.expect.never_says == ("$1", "$2")
    assert scenario.text.startswith("# Asked for by the front desk.\n")
    assert "\n\n# Keep.\nexpect:" in scenario.text
    assert text[text.index("clock:") : text.index("# Keep.")] in scenario.text


@pytest.mark.parametrize("document", load_scenarios(SCENARIOS)[1::3], ids=str)
def test_any_scenario_can_be_edited_into_any_other(document):
    for path in sorted(SCENARIOS.iterdir())[::6]:
        assert parse_scenario(edit_text(path.read_text(), document)) == document


def test_a_typed_detail_is_replaced_whichever_button_saves(client, reviewer):
    scenario = promoted(reviewer)
    client.force_login(reviewer)
    edit(client, scenario, leftover="Ignatius", approve="")

    assert (scenario.state, "Ignatius" in scenario.text) == ("open", False)


def test_saving_says_if_a_write_field_does_not_exist(client, admin):
    scenario = stored("book-repair")
    client.force_login(admin)
    page = edit(client, scenario, writes__0__others="jobtype = drain").url

    assert "create_job has no field jobtype" in client.get(page).text
