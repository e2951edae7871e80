"""Roughly what a round of runs will cost, before any request is made."""

from collections import Counter
from collections.abc import Iterable

from scoring.call import Call, Turn
from scoring.gate.plan import Slot
from scoring.gate.rounds import Runner
from scoring.llm import Model, Usage
from scoring.llm.usage import CHARACTERS_A_TOKEN
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.scenario import Conversation

USUAL_TURNS = 6
REQUESTS_A_TURN = 2
CONTEXT_TOKENS = 2_500
"""Tools, their results and the conversation so far, beside the prompt."""
REPLY_TOKENS = 100
TURN_CHARACTERS = 200


def asked_models(runner: Runner) -> list[Model]:
    models = [agent.spec.asked_model(agent.connections) for agent in runner.agents.values()]
    return [model for model in (*models, runner.judge and runner.judge.model) if model]


def estimate_usd(runner: Runner, slots: Iterable[Slot]) -> float:
    """For the models that callqa asks. What the user's own service spends is unseen."""
    scenarios, cost = runner.plan.scenarios, 0.0
    calls: list[Call] = []
    for (name, side), count in Counter(slot[:2] for slot in slots).items():
        if conversation := scenarios[name].conversation:
            turns = _turns(conversation)
            cost += count * _playing(runner.agents[side], turns)
            line = Turn(speaker="agent", text="x" * TURN_CHARACTERS)
            calls += [Call(id=name, turns=(line,) * 2 * turns)] * count
    if runner.judge:
        cost += runner.judge.estimate(calls, runner.rubric).cost_usd
    return cost


def _turns(conversation: Conversation) -> int:
    return len(conversation.lines) or min(conversation.max_turns, USUAL_TURNS)


def _playing(agent: AgentFile, turns: int) -> float:
    if not (model := agent.spec.asked_model(agent.connections)):
        return 0
    requests = turns * REQUESTS_A_TURN
    context = len(agent.prompt) // CHARACTERS_A_TOKEN + CONTEXT_TOKENS
    usage = Usage(input_tokens=context, output_tokens=REPLY_TOKENS)
    return requests * model.priced(usage).cost_usd
