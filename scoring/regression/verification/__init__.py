"""Whether a released fix reduced its target failure on live calls, and whether that lasted."""

from scoring.regression.verification.model import (
    Change,
    FixVerdict,
    ObservedCall,
    Plan,
    Verification,
    Window,
)
from scoring.regression.verification.verdicts import verify, verify_counts

__all__ = [
    "Change",
    "FixVerdict",
    "ObservedCall",
    "Plan",
    "Verification",
    "Window",
    "verify",
    "verify_counts",
]
