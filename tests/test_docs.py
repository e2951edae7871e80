import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

from docs import generate
from docs.generate import ROOT
from scoring.rubric import Rubric, parse_rubric
from scoring.scenarios.files import parse_scenario

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
MARKDOWN = MarkdownIt().enable("table")


def anchors(page: Path) -> set[str]:
    """As GitHub makes them."""
    tokens = MARKDOWN.parse(page.read_text("utf-8"))
    titles = (tokens[at + 1].content for at, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page: Path) -> Iterator[str]:
    for block in MARKDOWN.parse(page.read_text("utf-8")):
        for token in block.children or ():
            if (target := token.attrs.get("href") or token.attrs.get("src")) is not None:
                yield str(target)


def test_the_reference_is_current():
    assert generate.REFERENCE.read_text("utf-8") == generate.reference(), "Run `make docs`."


def test_every_option_setting_and_rubric_key_is_described():
    options = [row for name in generate.command_names() for row in generate.options(name)]
    assert [row[0] for row in (*options, *generate.keys(Rubric)) if not row[-1]] == []

    reading = re.compile(r'(?:\b(?:env\.\w+|get|setting|text|url)\(|variable=)"(CALLQA_\w+)"')
    read = {name for text in generate.sources() for name in reading.findall(text)}
    described = {name for listed in generate.settings() for name in listed.split(", ")}
    assert read - described == {"CALLQA_SCENARIOS"}  # The user's own, in an example.


def test_every_link_and_anchor_leads_somewhere():
    known = {page: anchors(page) for page in PAGES}
    found = [(page, link) for page in PAGES for link in links(page)]
    for folder in ("qa", "scoring", "calibration", "benchmarks", "templates", "static"):
        for path in (ROOT / folder).rglob("*"):
            if path.suffix in {".py", ".html", ".yaml", ".css", ".js"}:
                named = re.findall(r"\bdocs/[\w-]+\.md(?:#[\w-]+)?", path.read_text("utf-8"))
                found += [(path, str(ROOT / link)) for link in named]

    broken = []
    for source, link in found:
        parts = urlsplit(link)
        target = (source.parent / parts.path).resolve() if parts.path else source
        has_anchor = not parts.fragment or parts.fragment in known.get(target, ())
        if not parts.scheme and not (target.exists() and has_anchor):
            broken.append(f"{source.relative_to(ROOT)}: {link}")
    assert broken == []


def test_the_example_rubrics_and_scenarios_are_valid():
    text = "".join(page.read_text("utf-8") for page in PAGES)
    examples = re.findall(r"```yaml\n(.*?)```", text, re.S)
    assert [parse_rubric(example) for example in examples if "extends:" in example]
    assert [parse_scenario(example) for example in examples if "expect:" in example]
