from qa.calls.models.call import Call, CallQuerySet, Unblinding
from qa.calls.models.erasure import Erased, ErasureKey
from qa.calls.models.scorecard import Deduction, Scorecard
from qa.calls.models.shared_text import SharedText
from qa.calls.models.source import Alias, SourceEvent
from qa.calls.models.transcript import SearchText, ToolCall, Turn
