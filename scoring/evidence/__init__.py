"""What arrives apart from a transcript, and the one call that they make together."""

from scoring.evidence.assembly import assemble, tool_call_keys
from scoring.evidence.records import CarrierEvent, Evidence, Recording, ServiceRecord, read_evidence
