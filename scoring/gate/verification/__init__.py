"""Whether a released fix reduced its target failure on live calls, and whether that lasted."""

from scoring.gate.verification.model import (
    Change,
    FixVerdict,
    ObservedCall,
    Plan,
    Verification,
    Window,
)
from scoring.gate.verification.verdicts import verify, verify_counts
