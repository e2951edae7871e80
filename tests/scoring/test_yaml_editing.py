import re
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.typed_yaml import parse_mapping
from scoring.yaml_editing import rewrite

TEXT = """\
# Top
name: Café  # beside the name
facts:
  # Above the prices
  prices:
    - {name: Crown, amount: 1,200}  # porcelain
    # Between two prices
    - name: Filling
      amount: 90
  empty:
  note: >-
    Folded
    words

  hours: [  # within brackets
    {opens: 8:30}]
  phones:
  - +15125550142

# Above the steps
steps: &steps
  one: &one {a: 1}
again: *steps
list: [*one, no]
# End
"""
DATA = parse_mapping(TEXT)
WORDS = st.text(st.characters(codec="utf-8") | st.sampled_from("\n #:-1,"), max_size=12)
VALUES = st.recursive(
    WORDS | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)


def places(value, place=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*place, key)
            yield from places(value[key], (*place, key))


def parent(data, place):
    for key in place[:-1]:
        data = data[key]
    return data


def unshared(data):
    return {key: deepcopy(value) for key, value in data.items()}


@pytest.mark.parametrize("place", list(places(DATA)), ids=str)
def test_any_value_can_be_removed(place):
    wanted = unshared(DATA)
    del parent(wanted, place)[place[-1]]
    edited = rewrite(TEXT, wanted)

    assert parse_mapping(edited) == wanted
    assert all(words in edited for words in ("# Top", "# Above the steps", "# End"))


@given(st.lists(st.sampled_from(list(places(DATA))), min_size=1, max_size=3), VALUES)
def test_any_value_can_be_changed_and_no_comment_is_lost(chosen, value):
    wanted = unshared(DATA)
    for place in sorted(chosen, key=len, reverse=True):
        parent(wanted, place)[place[-1]] = [deepcopy(value)] if len(place) > 2 else "new"
    edited = rewrite(TEXT, wanted)

    assert parse_mapping(edited) == wanted
    assert all(comment in edited for comment in re.findall("#.*", TEXT))


def test_only_the_lines_that_change_are_touched():
    wanted = unshared(DATA)
    wanted["facts"]["prices"][1]["amount"] = 95
    wanted["facts"]["prices"].append({"name": "X-ray", "amount": 40})

    new = "amount: 95\n    - {name: X-ray, amount: 40}\n"
    assert rewrite(TEXT, wanted) == TEXT.replace("amount: 90\n", new)
