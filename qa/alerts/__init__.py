"""Alerts and the weekly digest: noticed, grouped into messages, then sent."""
