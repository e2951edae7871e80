"""The agent asking the caller to say it again, time after time."""

from collections.abc import Iterator

from scoring.judges.local.dialogue import Dialogue
from scoring.speech.cues import Cues
from scoring.transcript import Sentence
from scoring.verdict import Event

IN_A_ROW = 2
IN_A_CALL = 3
SURE = 0.8
LAST_TURNS = 3
LONGEST_REQUEST = 12

_ASKS_AGAIN = Cues(
    [
        "you (please) (just) repeat that/it/yourself/what",
        "mind repeating/saying that/it/yourself",
        "^ please (just) repeat",
        "you/please (please) say that/it (one) again/more/once",
        "^ (sorry) say (that/it) again",
        "^ (sorry) come again",
        "^ (sorry) (i) (beg) (your) pardon",
        "run that by/past me again",
        "i (still) (did/could/do/can) not (quite) catch/hear/make that/you/what/it/your/the",
        "i (still) did not (quite) get/understand that/you/what",
        "i missed that/what",
        "trouble/difficulty hearing/understanding",
        "you are breaking/cutting up/out",
        "puede/podría/podria/puedes (usted) repetir/repetirlo/repetírmelo",
        "no (le/lo/la/te) (he) entendí/entendido/escuché/oí",
        "pouvez/pourriez vous répéter",
        "pas (bien) compris/entendu",
        "das (bitte) (noch) (einmal) wiederholen",
        "nicht (ganz/richtig) verstanden",
        "pode/poderia repetir",
        "não (o/a) entendi/ouvi/percebi",
    ]
)
_GIVES_UP = Cues(
    [
        "forget it/this/about",
        "never mind",
        "nevermind",
        "give/giving up",
        "hang/hanging up",
        "call/go/try somewhere/someone/elsewhere",
        "olvídelo/olvídalo/déjelo/déjalo/esquece/esqueça",
        "laissez/laisse tomber",
        "vergessen sie es",
    ]
)


def misheard(dialogue: Dialogue) -> Iterator[Event]:
    """One finding for each run of requests, or one for a call with several apart."""
    requests = _requests(dialogue)
    runs: list[list[Sentence]] = []
    for request in requests:
        if runs and not dialogue.between(runs[-1][-1].turn + 1, request.turn - 1, "agent"):
            runs[-1].append(request)
        else:
            runs.append([request])
    repeated = [run for run in runs if len(run) >= IN_A_ROW]
    for run in repeated or [requests] * (len(requests) >= IN_A_CALL):
        reason = f"The agent asked the caller to say it again {len(run)} times."
        yield run[-1].event("misheard", reason, (request.turn for request in run))
    if repeated and (ending := _never_understood(dialogue, repeated[-1])):
        yield ending


def _requests(dialogue: Dialogue) -> list[Sentence]:
    """One for each turn. Prompting a silent caller is not one, nor asking after a failed search."""
    searched = {use.after_turn + 1 for use in dialogue.records.uses if not use.found_something}
    brief = [said for said in dialogue.agent if len(said.words) <= LONGEST_REQUEST]
    meant = dialogue.meaning(brief, "not_understood", least=SURE)
    found = {
        said.turn: said
        for said in (*meant, *_ASKS_AGAIN.among(dialogue.agent))
        if said.turn not in searched
        and dialogue.between(said.turn - 1, said.turn - 1, "caller")
        and not said.conditional(len(said.words) - 1, reach=len(said.words))
    }
    return [found[turn] for turn in sorted(found)]


def _never_understood(dialogue: Dialogue, run: list[Sentence]) -> Event | None:
    records, request, last = dialogue.records, run[-1], len(dialogue.by_turn)
    if records.achieved or records.handed_off or last - request.turn > LAST_TURNS:
        return None
    agent, caller = (dialogue.between(request.turn, last, side) for side in ("agent", "caller"))
    if dialogue.meaning(agent, "callback_offer", "transferring"):
        return None
    leaves = _GIVES_UP.among(caller) or dialogue.meaning(caller, "leaving", "decline")
    went_on = [said for said in agent if said.turn > request.turn]
    if went_on and not (leaves or dialogue.meaning(went_on, "try_later")):
        return None
    reason = f"The call ended with the caller still not understood, after {len(run)} tries."
    return (leaves or [request])[0].event("task_failed", reason, [request.turn])
