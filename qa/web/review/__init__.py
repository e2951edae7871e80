"""The review queue, and the one screen on which a call is read, audited and reviewed."""
