import pytest


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ("0/14", "Too early to tell"),
        ("2 of 30", "The fix worked"),
        ("36/120", "did not halve"),
        ("30/2", "more failures than calls"),
        ("", "required"),
    ],
)
def test_typed_counts_get_a_verdict_or_the_cause(client, viewer, after, words):
    client.force_login(viewer)
    assert words in client.get("/fixes/calculator/", {"before": "60/200", "after": after}).text
