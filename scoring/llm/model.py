"""The one interface to a language model, with masking, budget and a second asking in front."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, TypeVar

from scoring.environment import setting
from scoring.errors import InputError
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError, UnusableAnswerError
from scoring.llm.messages import Message, Reply, Request
from scoring.llm.prices import BATCH_RATE, DEAR, Price, listed_cost, stated_prices
from scoring.llm.usage import Usage, total_usage

if TYPE_CHECKING:
    from scoring.privacy.mask import Mask

T = TypeVar("T")
TRY_AGAIN = "That answer cannot be used:\n{problems}\nAnswer again in full."


class Budget(Protocol):
    def check(self) -> None:
        """Raise `ModelError` if no more may be spent."""

    def record(self, usage: Usage) -> None: ...


class BatchProgress(NamedTuple):
    ended: bool
    answered: int
    total: int


class Batches(Protocol):
    """Many requests at half price, answered within a day."""

    def key(self, request: Request) -> str: ...

    def submit(self, requests: Mapping[str, Request]) -> str:
        """Returns the batch's id."""

    def poll(self, batch_id: str) -> BatchProgress: ...

    def cancel(self, batch_id: str) -> None:
        """Requests that have not begun are dropped, and not billed. The batch then ends."""

    def collect(self, batch_id: str) -> dict[str, Reply | ModelError]:
        """The outcome of each request of a batch that has ended, by its key."""


@dataclass(frozen=True)
class Model(ABC):
    """Making one needs no key, and threads can share it. A provider fills in the names and `send`.

    Whatever goes wrong with a request raises `ModelError`, after `retries` short ones.
    """

    provider: ClassVar[str]
    title: ClassVar[str]
    vendor: ClassVar[str]
    """Who answers, as the subject of a sentence."""
    seller: ClassVar[str]
    """Its name in the price list."""
    default_name: ClassVar[str]
    small_name: ClassVar[str] = ""
    """A cheaper model that is good enough to play a caller."""
    key_variable: ClassVar[str]
    address_variable: ClassVar[str]
    default_address: ClassVar[str] = ""
    takes_saved_key: ClassVar[bool] = True
    advice: ClassVar[str] = ""
    """For the admin who connects it."""

    name: str
    saved: Connection | None = None
    """In place of the environment's."""
    masks: bool = True
    budget: Budget | None = None
    timeout_s: float | None = None
    retries: int = 2

    def __post_init__(self) -> None:
        # A bad setting is reported before any money is spent.
        self._stated_price()
        _stated_timeout_s()

    @abstractmethod
    def send(self, request: Request) -> Reply:
        """Any stop but a natural one is an error: half an answer must not pass for a whole one."""

    @classmethod
    def is_default(cls) -> bool:
        """Whether the environment asks for this provider where none is chosen."""
        return False

    @classmethod
    def from_environment(cls) -> Connection:
        address = setting(cls.address_variable) or cls.default_address
        return Connection(address, setting(cls.key_variable))

    @property
    def connection(self) -> Connection:
        return self.saved or self.from_environment()

    @property
    def obstacle(self) -> str:
        """Why it cannot be asked. Empty if it can."""
        return "" if self.connection.key else self.needs(self.key_variable)

    @property
    def is_self_hosted(self) -> bool:
        return False

    @property
    def wait_s(self) -> float:
        """A server of one's own may have no GPU, and answers one request after another."""
        return self.timeout_s or _stated_timeout_s() or (900 if self.is_self_hosted else 180)

    def needs(self, settings: str) -> str:
        if self.saved:
            return f"{self.title} has no key for this address. Save one on the Connections page."
        return f"{self.title} needs {settings}, or a key saved on the Connections page."

    @property
    def batches(self) -> Batches | None:
        return None

    @property
    def is_priced(self) -> bool:
        return not self.priced(Usage()).unpriced

    def priced(self, usage: Usage, *, batch: bool = False) -> Usage:
        """The same tokens, with their cost."""
        cost = self._cost(usage)
        counted = (DEAR.of(usage) if cost is None else cost) * (BATCH_RATE if batch else 1)
        return usage.model_copy(update={"cost_usd": counted, "unpriced": int(cost is None)})

    def _cost(self, usage: Usage) -> float | None:
        if price := self._stated_price():
            return price.of(usage)
        connection = self.connection
        if (cost := listed_cost(usage, self.name, address=connection.address)) is not None:
            return cost
        if connection.price:
            return connection.price.of(usage)
        return listed_cost(usage, self.name, seller=self.seller)  # Through a gateway.

    def _stated_price(self) -> Price | None:
        #: CALLQA_MODEL_PRICES: Dollars for a million input and output tokens: `{"my-model": [2,
        #  10]}`.
        return stated_prices(setting("CALLQA_MODEL_PRICES")).get(self.name)

    @contextmanager
    def masking(self, public: str = "", country: str | None = None) -> Iterator["Mask"]:
        """Callers' words go into a request only through this mask."""
        from scoring.privacy.mask import Mask
        from scoring.privacy.name_model import CannotMaskError

        try:
            yield Mask(hides=self.masks, public=public, country=country)
        except CannotMaskError as error:
            raise ModelError(str(error), retryable=True) from error

    def ask(self, request: Request) -> Reply:
        if self.obstacle:
            raise ModelError(self.obstacle)
        if self.budget:
            self.budget.check()
        usage = None
        try:
            reply = self.send(request)
            usage = reply.usage
            return reply
        except ModelError as error:
            usage = error.usage
            raise
        finally:
            if self.budget and usage:
                self.budget.record(usage)

    def answer(
        self,
        request: Request,
        read: Callable[[Reply], T],
        *,
        correction: str = TRY_AGAIN,
        first: Reply | None = None,
    ) -> tuple[T, Usage]:
        """Asks once more if `read` raises `UnusableAnswerError`. `first` came from a batch."""
        replies = [first or self.ask(request)]
        try:
            try:
                return read(replies[0]), replies[0].usage
            except UnusableAnswerError as error:
                problems = "\n".join(f"- {problem}" for problem in error.problems)
            said = [reply for reply in replies if reply.text.strip()]
            messages = [*request.messages, *said, Message(correction.format(problems=problems))]
            replies.append(self.ask(replace(request, messages=messages)))
            return read(replies[1]), total_usage(reply.usage for reply in replies)
        except UnusableAnswerError as error:
            cause = f"The answer of {self.name} failed its checks twice: {error}"
            raise ModelError(cause, usage=total_usage(reply.usage for reply in replies)) from error
        except ModelError as error:
            error.usage = total_usage([error.usage, *(reply.usage for reply in replies)])
            raise


def _stated_timeout_s() -> int:
    #: CALLQA_MODEL_TIMEOUT_S: The wait for an answer. By default 180, or 900 on a server of your
    #  own.
    seconds = setting("CALLQA_MODEL_TIMEOUT_S") or "0"
    if not (seconds.isdecimal() and len(seconds) < 6):
        raise InputError("CALLQA_MODEL_TIMEOUT_S must be a whole number of seconds, such as 600.")
    return int(seconds)
