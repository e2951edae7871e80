import pytest

from qa.web.templatetags.components import NOTHING, signed


@pytest.mark.parametrize(
    ("change", "shown"),
    [(2.34, "+2.3"), (-0.06, "-0.1"), (-0.04, "0.0"), (0.04, "0.0"), (0, "0.0"), (None, NOTHING)],
)
def test_a_change_that_rounds_to_nothing_has_no_sign(change, shown):
    assert signed(change) == shown
