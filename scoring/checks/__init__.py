"""What a call's system records can decide, with no model asked."""
