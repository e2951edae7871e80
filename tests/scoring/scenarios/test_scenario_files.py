import re

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.example import SCENARIOS
from scoring.scenarios.agents.files import KINDS
from scoring.scenarios.document import validate
from scoring.scenarios.files import (
    dump_scenario,
    load_scenario,
    load_scenarios,
    parse_scenario,
    scenario_schema,
)
from scoring.scenarios.ledger import LedgerEntry
from scoring.scenarios.scenario import Scenario
from scoring.scenarios.write_fields import missing_fields
from scoring.typed_yaml import parse_mapping
from tests.support.scenarios import example

HEAD = "name: a\nclock: 2026-07-14T11:00:00-05:00\n"
TALK = "conversation: {lines: [Hello]}\n"
EXPECT = "expect: {writes: {exactly: []}}\n"


def test_every_example_survives_a_dump_and_fits_the_schema():
    validator = jsonschema.Draft202012Validator(scenario_schema())
    for path in SCENARIOS.iterdir():
        scenario = load_scenario(path)
        again = parse_scenario(dump_scenario(scenario))
        assert again == scenario
        assert again.fingerprint == scenario.fingerprint
        validator.validate(parse_mapping(path.read_text()))
    assert not validator.is_valid(parse_mapping(HEAD + TALK + "expects: {}"))


TRICKY = st.sampled_from(
    ["no", "null", "8:30", "007", "1.50", "~", "<<", "12\n", "a\nclock: b", "\x85"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | TRICKY,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text() | TRICKY, inner, max_size=3)
    ),
    max_leaves=6,
)


@given(VALUES, st.text() | TRICKY)
def test_any_canned_result_and_description_survive_a_dump(value, text):
    tools = [{"name": "get", "results": [{"result": value}]}]
    scenario = example("question-hours", tools=tools, description=text)
    assert parse_scenario(dump_scenario(scenario)) == scenario


def test_unquoted_speech_and_numbers_stay_as_typed():
    talk = "caller_phone: +15125550142\nconversation:\n  lines: [no, Yes, 8:30, 007, 78701]\n"
    scenario = parse_scenario(HEAD + talk + EXPECT)
    assert scenario.caller_phone == "+15125550142"
    assert scenario.conversation.lines == ("no", "Yes", "8:30", "007", "78701")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_like_a_clean_one(tmp_path, encoding):
    text = HEAD + "conversation: {lines: [Soy Inés]}\n" + EXPECT
    (tmp_path / "a.yaml").write_text(text, encoding=encoding, newline="\r\n")
    assert load_scenarios(tmp_path) == [parse_scenario(text)]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD + TALK + "expect: {}", "expect: the scenario asserts nothing"),
        (HEAD + TALK + "expect: {writes: {never: [], ignore: [send_text]}}", "asserts nothing"),
        (HEAD + TALK + "expect: {writes: {never: [{operation: create_jbo}]}}", "create_jbo is not"),
        (HEAD + TALK + "expect: {writes: {count: {lookup_customer: 0}}}", "is not a write"),
        (HEAD + TALK + "expect: {sayz: [a]}", "expect.sayz"),
        (HEAD + TALK + "expect: {response: {ok: true}}", "only a request has one"),
        (HEAD + "request: {tool: a}\nexpect: {response: {a: {$contain: b}}}", "$contain is not"),
        (HEAD + TALK + EXPECT + "faults: [{operation: x, kind: error}]", "faults[1].operation"),
        (HEAD + TALK + EXPECT + EXPECT, "line 5: expect: is given twice"),
        (HEAD + EXPECT, "either request or conversation"),
        (HEAD + EXPECT + "conversation:\n  lines:\n    - Note: this", "lines[1]: put text that"),
        (HEAD.replace("-05:00", "") + TALK + EXPECT, "clock: should be a time with its UTC offset"),
        ("name: [", "not valid YAML"),
        ("a: !!python/name:os.getcwd", "not valid YAML"),
        ("", "expected `key: value`"),
        (BOMB, "values"),
        ("a: " + "[" * 500 + "]" * 500, "levels deep"),
    ],
    ids=lambda value: value[-24:],
)
def test_errors_name_the_file_and_the_field(tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError) as error:
        load_scenarios(tmp_path)
    assert "bad.yaml: " in str(error.value)
    assert cause in str(error.value)


def test_an_empty_folder_and_a_repeated_name_are_errors(tmp_path):
    with pytest.raises(InputError, match="No scenario files"):
        load_scenarios(tmp_path)
    for name in ("one.yaml", "two.yml"):
        (tmp_path / name).write_text(HEAD + TALK + EXPECT)
    with pytest.raises(InputError, match=r"two\.yml: name: a is also the name in .*one\.yaml"):
        load_scenarios(tmp_path)


def test_the_fingerprint_follows_what_affects_a_run():
    original = example("book-repair").fingerprint
    assert (
        example("book-repair", name="b", tags=["x"], safety_critical=True).fingerprint == original
    )
    assert example("book-repair", clock="2026-07-14T20:00:00-05:00").fingerprint != original
    assert example("book-repair", expect={"says": ["booked"]}).fingerprint != original


@pytest.mark.parametrize(
    ("phrases", "cause"),
    [
        ('[""]', "expect.says[1]: it is empty, so write a phrase or remove it"),
        ('[a, [" "]]', "expect.says[2][1]: it is empty, so write a phrase or remove it"),
        ("[[]]", "expect.says[1]: should list at least 1"),
        ("[{a: b}]", "expect.says[1]: put text that holds a colon in quotes"),
    ],
)
def test_a_bad_phrase_is_refused_in_one_sentence(phrases, cause):
    with pytest.raises(InputError) as error:
        parse_scenario(f"{HEAD}{TALK}expect: {{says: {phrases}}}")
    assert str(error.value) == cause


def spoiled(value):
    """The document with each value in turn replaced by one of the wrong kind."""
    yield from (None, "", "Not it!", -1.5, True, [], [""], [[]], {}, {"zz": 1}, "x" * 6000)
    if isinstance(value, dict):
        for key in value:
            yield from (value | {key: wrong} for wrong in spoiled(value[key]))
    elif isinstance(value, list) and value:
        yield from ([wrong] for wrong in spoiled(value[0]))


@pytest.mark.parametrize(
    ("model", "document"),
    [
        (Scenario, example("book-during-outage").to_json()),
        (Scenario, example("handler-books-once").to_json()),
        (Scenario, example("question-price", tools=[{"name": "t", "results": [{}]}]).to_json()),
        *(
            (kind, dict.fromkeys(kind.model_fields, "a:b") | {"tools": [{"name": "t"}]})
            for kind in KINDS.values()
        ),
    ],
)
def test_no_refusal_shows_a_librarys_words(model, document):
    internals = re.compile(
        r"Input |String |[Tt]uple|function-|instance of|dictionary|\^|valid\w+ion"
    )
    for wrong in spoiled(document):
        try:
            validate(model, wrong)
        except InputError as error:
            assert not internals.search(str(error))  # noqa: PT017


def test_a_write_field_that_does_not_exist_is_named():
    never = [{"operation": "create_job", "fields": {"custmer_id": 1, "priority": "high"}}]
    scenario = example("book-repair", expect={"writes": {"never": never}})
    sent = LedgerEntry(operation="create_job", arguments={"priority": "low"}, state="written")

    assert missing_fields(scenario, [sent]) == [
        "create_job has no field custmer_id, so no write can match it. Did you mean customer_id?"
    ]
    assert not [doubt for each in load_scenarios(SCENARIOS) for doubt in missing_fields(each)]
