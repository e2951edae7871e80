import pytest

from qa.web.templatetags.components import NOTHING, signed, with_code


@pytest.mark.parametrize(
    ("change", "shown"),
    [(2.34, "+2.3"), (-0.06, "-0.1"), (-0.04, "0.0"), (0.04, "0.0"), (0, "0.0"), (None, NOTHING)],
)
def test_a_change_that_rounds_to_nothing_has_no_sign(change, shown):
    assert signed(change) == shown


def test_commands_are_set_as_code_and_everything_is_escaped():
    assert with_code("<b> or `waive <all>`.") == "&lt;b&gt; or <code>waive &lt;all&gt;</code>."
