"""What a tool does, and what its keys hold, from names, descriptions, arguments and results."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import takewhile

from scoring.call import BuiltIn, Call, ToolCall, ToolSpec
from scoring.groups import grouped
from scoring.rubric import Rubric
from scoring.speech.words import word_set
from scoring.tools import Fields, ResultTest, Tool, decoded, tool_state
from scoring.values import leaves, objects

MAX_SAMPLES = 20
DESCRIPTION_WORDS = 12

_BUILT_IN: dict[BuiltIn, Tool] = {
    "transfer": Tool(meaning="transfer"),
    "knowledge": Tool(meaning="lookup"),
    "availability": Tool(meaning="availability"),
    "book": Tool(meaning="write", operation="book"),
    "text": Tool(meaning="write", operation="text"),
    "other": Tool(meaning="other"),
}
_HOUSEKEEPING = re.compile(
    r"\b(end|finish|close|terminate)( the)? (call|conversation|session|chat)|^end$|hang ?up|colgar"
    r"|skip turn|(language|voicemail) detect|detect\w* (language|voicemail|answering)|dtmf|keypad"
    r"|press digit|^(think|calculate|calculator|wait|sleep)$|(switch|set|change) language"
    r"|extract \w* ?variable|current (date|time)|^(agent swap|notify condition)"
)
_READS = word_set(
    "get list find search lookup look fetch check read query retrieve verify validate view show "
    "identify authenticate locate track load calculate estimate is has match browse "
    "buscar consultar obtener listar verificar comprobar ver obter chercher rechercher verifier "
    "trouver suchen prufen finden abrufen"
)
_CREATES = word_set(
    "create add make new place submit save log record register request set take capture post "
    "insert confirm finalize finalise complete process issue start initiate open file put leave "
    "prendre crear registrar guardar hacer confirmar criar creer erstellen anlegen"
)
_UPDATES = word_set(
    "update modify edit change amend assign apply upgrade downgrade exchange replace swap switch "
    "renew freeze block activate deactivate suspend pause enable disable reset extend patch "
    "actualizar modificar cambiar alterar atualizar modifier andern"
)
_OWN_VERBS = {
    "reschedule": "reschedule rebook move postpone reprogramar reagendar mover remarcar reporter "
    "deplacer verschieben umbuchen",
    "cancel": "cancel delete remove void cancelar anular eliminar annuler stornieren absagen",
    "refund": "refund return reimburse reembolsar devolver rembourser erstatten",
    "book": "book reserve schedule rent hire enroll enrol dispatch agendar reservar programar "
    "marcar reserver buchen reservieren",
    "order": "buy purchase order reorder refill checkout comprar pedir commander acheter bestellen",
    "pay": "pay charge pagar cobrar payer bezahlen",
    "text": "send text email sms notify enviar envoyer senden",
}
_VERBS = {word: name for name, words in _OWN_VERBS.items() for word in words.split()}
_ALL_VERBS = frozenset({*_READS, *_CREATES, *_UPDATES, *_VERBS})
_HANDS_OVER = word_set("transfer handoff handover escalate forward connect transferir derivar")
_PEOPLE = word_set("human live call phone number staff operator person manager desk team queue")
_BOTS = word_set("assistant bot workflow node squad")
_BOOKINGS = word_set(
    "appointment appt booking reservation visit job event meeting ticket table room ride slot "
    "flight viewing tour consultation session class rental trip stay delivery pickup seat "
    "cita reserva turno consulta agendamento rendez rdv termin buchung"
)
_RECORDS = _BOOKINGS - {"slot", "seat"} | word_set("order confirmation case claim pedido")
_CUSTOMERS = word_set(
    "customer caller contact user client account patient guest member passenger tenant profile "
    "identity cliente paciente kunde"
)
_OPENINGS = word_set(
    "availability available slot opening option free vacancy disponibilidad disponible hueco "
    "horario disponibilite creneau verfugbarkeit"
)
_MONEY = word_set("money fund payment balance bill invoice deposit pago dinero")
_REFUNDS = word_set("refund credit voucher certificate compensation return reembolso")
_CALLBACKS = word_set("callback voicemail message followup complaint support mensaje recado")
_LEADS = word_set("lead quote estimate enquiry inquiry prospect presupuesto")
_NOTES = word_set("note comment summary tag feedback survey disposition outcome")
_KNOWLEDGE = word_set("knowledge rag faq kb info information status detail hour price policy")
_SAYS_DONE = {"booked": "book", "rescheduled": "reschedule", "cancelled": "cancel"}

_ID = r"(?: (?:id|uid|uuid|number|no|num|ref|reference|code))"
_ROLES = {
    "customer": rf"(?:\w+ )?(?:{'|'.join(_CUSTOMERS)}) (?:id|uid|uuid|ref)"
    r"|(?:account|member) number",
    "record": rf"(?:\w+ )?(?:{'|'.join(_RECORDS - {'flight', 'room', 'table'})}){_ID}",
    "location": rf"(?:location|address|site|branch|property){_ID}",
    "address": r"(?:service |street |delivery |home )?(?:address|street)|direccion",
    "phone": r"(?:\w+ )?(?:phone|mobile|telephone|telefono)(?: number)?|callback number",
    "service": r"(?:appointment|job|service|visit|treatment) type|service|treatment|servicio",
    "start": r"(?:new |appointment |slot |scheduled |booking )?"
    r"(?:start(?: time| at| datetime| date time)?|date ?time|time|slot|when|at|for)|fecha hora",
    "end": r"(?:new |slot )?end(?: time| at| datetime)?",
    "incidental": r"(?:\w+ )?(?:note|summary|description|reason|comment|message)|idempotency key"
    r"|request id",
}
_ROLE_PATTERNS = {role: re.compile(pattern) for role, pattern in _ROLES.items()}


@lru_cache(maxsize=4096)
def name_words(name: str) -> tuple[str, ...]:
    """`getOpenSlots` and `get_open_slots` both give `get open slot`."""
    plain = unicodedata.normalize("NFKD", name[:400]).encode("ascii", "ignore").decode()
    words = map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", plain))
    return tuple(map(_singular, words))


def nouns_in(name: str) -> tuple[str, ...]:
    """What a tool acts on: `user`, for `get_user_details_by_email`."""
    words = takewhile(lambda word: word not in ("by", "for"), name_words(name))
    verbs = [word for word in name_words(name) if word in _ALL_VERBS][:1]
    return tuple(word for word in words if word not in (*verbs, "up", "all", "detail", "info"))


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    is_plural = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))
    return word[:-1] if is_plural else word


def understood(rubric: Rubric, call: Call) -> Rubric:
    """The rubric, with the tools and keys of this call that it leaves out and that are clear."""
    uses = grouped(call.tool_calls or (), lambda use: use.name)
    specs = {spec.name: spec for spec in call.tools}
    tools = {
        name: tool
        for name in dict.fromkeys((*uses, *specs))
        if name not in rubric.tools
        and (tool := infer_tool(name, uses.get(name, ()), specs.get(name), rubric.operations))
    }
    stated, inferred = dict(rubric.fields), dict(infer_fields(call.tool_calls or ()))
    taken = {key for keys in stated.values() for key in keys}
    fields = {
        role: (*keys, *(key for key in inferred[role] if key not in taken))
        for role, keys in stated.items()
    }
    if not tools and fields == stated:
        return rubric
    return rubric.model_copy(update={"tools": rubric.tools | tools, "fields": Fields(**fields)})


def infer_fields(tool_calls: Iterable[ToolCall]) -> Fields:
    values = [decoded(value) for use in tool_calls for value in (use.arguments, use.result)]
    roles = grouped(dict.fromkeys(key for item in objects(values) for key in item), _role_of)
    return Fields.model_validate({role: keys for role, keys in roles.items() if role})


@lru_cache(maxsize=4096)
def _role_of(key: str) -> str | None:
    words = " ".join(name_words(key))
    return next((role for role, form in _ROLE_PATTERNS.items() if form.fullmatch(words)), None)


def infer_tool(
    name: str, uses: Sequence[ToolCall], spec: ToolSpec | None, operations: Collection[str]
) -> Tool | None:
    """None when the name, the description and the results all leave it open."""
    uses = uses[:MAX_SAMPLES]
    described = name_words(spec.description)[:DESCRIPTION_WORDS] if spec else ()
    tool = (
        (_BUILT_IN[spec.built_in] if spec and spec.built_in else None)
        or _from_words(name_words(name), uses, described)
        or _from_words(described, uses, ())
        or _from_results(name_words(name), uses)
    )
    if tool is None or tool.meaning != "write":
        return tool
    operation = tool.operation
    # A rubric may have a word of its own for this, such as `exchange`.
    own = [word for word in name_words(name) if word in operations]
    if own and (own[0] not in _OWN_VERBS or operation not in operations):
        operation = own[0]
    return Tool(
        meaning="write",
        operation=operation if operation in operations else None,
        finds=tool.finds,
        succeeds_when=_success_test(uses) if len(uses) > 2 else (),
    )


def _from_words(
    words: Sequence[str], uses: Sequence[ToolCall], described: Sequence[str]
) -> Tool | None:
    if _HOUSEKEEPING.search(" ".join(words)):
        return Tool(meaning="other")
    if tuple(words[:2]) == ("check", "in") and not {"network", "stock", "store"} & {*words}:
        return Tool(meaning="write", operation="change")
    said = set(words) | ({"callback"} if {"call", "back"} <= set(words) else set())
    verbs = [word for word in words if word in _ALL_VERBS or word in _HANDS_OVER]
    # In `order_status` and `booking_get`, a word that could be a verb is what is read.
    if _READS.intersection(verbs) and not (verbs[0] in _CREATES | _UPDATES or "and" in said):
        return _read(said, words, uses)
    if not verbs or (words[-1] in _KNOWLEDGE | _OPENINGS - {"slot"} and verbs[0] in _VERBS):
        return _read(said, words, uses) if said & (_KNOWLEDGE | _OPENINGS) else _by_noun(said)
    if not (verbs := [verb for verb in verbs if verb not in _READS]):
        return _read(said, words, uses)
    if verbs[0] in _HANDS_OVER or (said & _HANDS_OVER and said & _PEOPLE):
        return _transfer(said | set(described), uses)
    operation = _operation(verbs, said, uses)
    return Tool(
        meaning="write",
        operation=operation,
        finds="customer" if operation == "add_customer" else None,
    )


def _read(said: set[str], words: Sequence[str], uses: Sequence[ToolCall]) -> Tool:
    keys = {word for use in uses for key in _top_keys(use.result) for word in name_words(key)}
    if tuple(words) in (("get", "ride"), ("get", "taxi"), ("get", "cab")):
        return Tool(meaning="write", operation="book")
    if (said | keys) & (_OPENINGS - {"option", "free"}) or said & _OPENINGS:
        return Tool(meaning="availability")
    if said & _RECORDS and not said & {"status"} and _is_personal(said, uses):
        return Tool(meaning="lookup", finds="record")
    return Tool(meaning="lookup", finds="customer" if said & _CUSTOMERS else None)


def _is_personal(said: set[str], uses: Sequence[ToolCall]) -> bool:
    """`find_appointments` finds the caller's own, and `find_flights` what is on sale."""
    if said & (_CUSTOMERS | {"appointment", "booking", "reservation", "order", "job", "cita"}):
        return True
    keys = (key for use in uses for key in _top_keys(use.arguments))
    return any(_role_of(key) in ("customer", "record", "phone") for key in keys)


def _by_noun(said: set[str]) -> Tool | None:
    return Tool(meaning="write", operation="callback") if "callback" in said else None


def _transfer(said: set[str], uses: Sequence[ToolCall]) -> Tool:
    keys = {key for use in uses for key in _top_keys(use.arguments)}
    if said & _MONEY or "amount" in keys:
        return Tool(meaning="write", operation="pay")
    if "agent_number" in keys or (said & _BOTS and not said & {"human", "live"}):
        return Tool(meaning="other")
    return Tool(meaning="transfer")


def _operation(verbs: list[str], said: set[str], uses: Sequence[ToolCall]) -> str | None:
    verb = verbs[0]
    own = _VERBS.get(verb)
    if said & _CALLBACKS and own in (None, "book") and verb not in _UPDATES:
        return "callback"
    if said & _NOTES:
        return None
    if own == "text":
        return "pay" if said & {"money", "fund"} else "refund" if said & _REFUNDS else "text"
    if own == "cancel" and verb != "cancel" and said - {verb} and not said & _RECORDS:
        return "change"
    if own:
        return "book" if own == "order" and said & _BOOKINGS else own
    return "cancel" if said & {"cancel", "cancellation"} else _by_object(verb, said, uses)


def _by_object(verb: str, said: set[str], uses: Sequence[ToolCall]) -> str | None:
    """With a verb such as `create` or `update`, it is the thing acted on that tells."""
    keys = {word for use in uses for key in _top_keys(use.arguments) for word in name_words(key)}
    timed = keys & {"start", "date", "time", "datetime", "slot", "flight"} or not uses
    if verb in _UPDATES:
        things = said - {verb, "time", "date"}
        return "reschedule" if timed and things and things <= _BOOKINGS - {"seat"} else "change"
    if verb == "confirm" and said & _BOOKINGS and not timed:
        return "change"  # The caller says that they are coming to a booking that exists.
    for nouns, operation in (
        (_REFUNDS, "refund"),
        (_LEADS, "lead"),
        (_MONEY | {"transfer"}, "pay"),
        ({"order", "pedido", "refill"}, "order"),
        (
            {"ticket", "case"} if verb in ("create", "open", "log", "file", "submit") else set(),
            "callback",
        ),
        (_BOOKINGS - {"seat"}, "book"),
        (_CUSTOMERS, "add_customer"),
    ):
        if not said.isdisjoint(nouns):
            return operation
    return "change" if verb in ("add", "set") else None


def _from_results(words: Sequence[str], uses: Sequence[ToolCall]) -> Tool | None:
    for use in uses:
        result = decoded(use.result)
        keys = _top_keys(result)
        status = str(result.get("status")).lower() if isinstance(result, dict) else ""
        if "found" in keys:
            return _read(set(words), (), uses)
        if any(_OPENINGS.intersection(name_words(key)) - {"option"} for key in keys):
            return Tool(meaning="availability")
        # A lookup may report a booking as "booked" too, but only a write is given its time.
        timed = any(_role_of(key) == "start" for key in _top_keys(use.arguments))
        if timed and (operation := _SAYS_DONE.get(status, "book" if status == "confirmed" else "")):
            return Tool(meaning="write", operation=operation)
    return None


def _success_test(uses: Sequence[ToolCall]) -> tuple[ResultTest, ...]:
    """The id that every result but the failures carries."""
    results = [decoded(use.result) for use in uses if tool_state(use, None) == "succeeded"]
    keys = [{key for key, _ in leaves(result)} & set(_top_keys(result)) for result in results]
    shared = set.intersection(*keys) if len(keys) > 2 else set()
    return tuple(ResultTest(field=key) for key in sorted(shared) if _role_of(key) == "record")


def _top_keys(value: object) -> list[str]:
    value = decoded(value)
    return list(value) if isinstance(value, dict) else []
