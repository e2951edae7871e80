"""The form that gives unknown tools a meaning."""

from django.http import QueryDict

from qa.web.templatetags.components import words
from scoring.errors import InputError
from scoring.rubric import Rubric, Tool


def meanings(rubric: Rubric) -> dict[str, Tool]:
    """What a tool can mean under this rubric, by the words that the menu shows."""
    return {
        "Looks up the customer": Tool(meaning="lookup", finds="customer"),
        "Looks up an appointment or order": Tool(meaning="lookup", finds="record"),
        "Looks up something else": Tool(meaning="lookup"),
        "Checks availability": Tool(meaning="availability"),
        **{
            f"Writes: {words(name).lower()}": Tool(meaning="write", operation=name)
            for name in rubric.operations
        },
        "Writes a new customer": Tool(meaning="write", finds="customer"),
        "Writes something else": Tool(meaning="write"),
        "Transfers to a person": Tool(meaning="transfer"),
        "Has no bearing on the score": Tool(meaning="other"),
    }


def chosen_tools(form: QueryDict, rubric: Rubric) -> dict[str, Tool]:
    options = meanings(rubric)
    pairs = zip(form.getlist("name"), form.getlist("meaning"), strict=False)
    try:
        return {name: options[meaning] for name, meaning in pairs if meaning}
    except KeyError:
        raise InputError("The rubric has changed since this page opened. Choose again.") from None
