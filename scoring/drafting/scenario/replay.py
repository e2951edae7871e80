"""The proof that a scenario catches its failure: the original call, held to its expectations."""

from collections.abc import Sequence

from scoring.call import Call
from scoring.domains.home_services.drafting.fields import translated
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.inference import understood
from scoring.rubric import Rubric
from scoring.scenarios.assertions import AssertionResult
from scoring.scenarios.grades import check_call
from scoring.scenarios.scenario import Scenario
from scoring.scorecard import Scorecard


def replay(
    scenario: Scenario,
    call: Call,
    scorecard: Scorecard,
    replacements: Sequence[Replacement],
    rubric: Rubric,
) -> tuple[AssertionResult, ...]:
    """`scorecard` holds the findings as people left them: the confirmed in, the rejected out."""
    rubric = understood(rubric, call)
    replacer = Replacer(replacements, rubric)
    safe = replacer.call(call)
    own = {tool.name for tool in scenario.own_tools}
    tool_calls = safe.tool_calls and tuple(
        tool if scenario.world or tool.name in own else translated(tool, scenario.crm, rubric)
        for tool in safe.tool_calls
    )
    deductions = tuple(
        item.model_copy(update={"reason": replacer.text(item.reason)})
        for item in scorecard.deductions
    )
    return check_call(
        scenario,
        safe.model_copy(update={"tool_calls": tool_calls}),
        rubric,
        scorecard.model_copy(update={"deductions": deductions}),
    )
