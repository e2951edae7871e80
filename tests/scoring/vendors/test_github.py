import pytest

from scoring.vendors.client import VendorError
from scoring.vendors.github import GitHubFile, Proposal
from scoring.vendors.prompts import PromptChangedError
from tests.support.github_server import PATH, REPOSITORY, TOKEN
from tests.support.vendor_server import Reply

OLD, NEW = "Be helpful.\n", "Be helpful.\nQuote listed prices only, señor.\n"
SETTINGS = {"token": TOKEN, "repository": REPOSITORY, "base": "main", "path": PATH}
CHANGE = Proposal("callqa/deploy-1", "Stop invented prices", "The gate passed.", NEW)
REVERT = Proposal("callqa/revert-1", "Revert", "It regressed.", OLD)


@pytest.fixture
def file(github_server):
    with GitHubFile(api_url=github_server.url, **SETTINGS) as file:
        yield file


def test_a_pull_request_changes_the_file_on_a_branch_only(file, github_server):
    github_server.commit("callqa/deploy-10", "A branch whose name starts alike")
    opened = file.propose(CHANGE, replacing=OLD)

    assert (opened.state, opened.merged_at) == ("open", None)
    assert (file.read(), github_server.text(CHANGE.branch)) == (OLD, NEW)
    github_server.merge(opened.number)
    assert file.pull_request(opened.number).merged_at
    assert file.read() == NEW


def test_windows_line_ends_are_kept(file, github_server):
    github_server.commit("main", "\ufeffBe helpful.\r\n")
    file.propose(CHANGE, replacing=OLD)
    assert github_server.text(CHANGE.branch) == NEW.replace("\n", "\r\n")


def test_a_file_that_someone_has_changed_is_left_alone(file, github_server):
    github_server.commit("main", "Be brief.\n")
    with pytest.raises(PromptChangedError):
        file.propose(CHANGE, replacing=OLD)
    assert list(github_server.branches) == ["main"]


@pytest.mark.parametrize("step", [("POST", "git"), ("PUT", "contents"), ("POST", "pulls")])
def test_a_lost_answer_at_any_step_still_gives_one_pull_request(file, github_server, step):
    github_server.loses_answer_to = step
    with pytest.raises(VendorError) as caught:
        file.propose(CHANGE, replacing=OLD)

    assert caught.value.retryable
    assert file.propose(CHANGE, replacing=OLD).number == len(github_server.pulls) == 1
    assert list(github_server.commits.values()) == [OLD, NEW]


def test_a_revert_branches_from_the_merge_and_not_from_later_edits(file, github_server):
    number = file.propose(CHANGE, replacing=OLD).number
    with pytest.raises(VendorError, match="no merge"):
        file.propose_revert(number, REVERT)
    github_server.merge(number)
    merge = github_server.branches["main"]
    github_server.commit("main", NEW + "A later edit.\n")

    assert file.propose_revert(number, REVERT).state == "open"
    assert github_server.forked_at[REVERT.branch] == merge
    assert github_server.text(REVERT.branch) == OLD


@pytest.mark.parametrize(
    ("status", "body", "headers", "words", "retryable"),
    [
        (301, None, None, "has moved", False),
        (403, None, None, "write access", False),
        (403, None, {"x-ratelimit-remaining": "0"}, "rate limit", True),
        (403, {"message": "You have exceeded a secondary rate limit."}, None, "rate limit", True),
        (429, None, None, "rate limit", True),
        (422, {"message": "Failed", "errors": [{"message": "Why"}]}, None, "Why", False),
        (503, "<html>", None, "HTTP 503", True),
        (200, "<html>", None, "not as its API describes", False),
        (200, {"sha": "1", "encoding": "none"}, None, "at most 1 MB", False),
        (200, {"sha": "1", "encoding": "base64", "content": "/w=="}, None, "UTF-8", False),
    ],
)
def test_errors_say_what_to_do(file, github_server, status, body, headers, words, retryable):
    github_server.script(*[Reply(body, status, headers or {})] * file.attempts)
    with pytest.raises(VendorError, match=words) as caught:
        file.read()
    assert caught.value.retryable is retryable


@pytest.mark.parametrize("setting", ["token", "repository", "base", "path"])
def test_a_wrong_setting_is_named(github_server, setting):
    file = GitHubFile(api_url=github_server.url, **SETTINGS | {setting: "wrong"})
    words = {"base": "branch", "path": "file"}.get(setting, setting)
    with file, pytest.raises(VendorError, match=words):
        file.read()
