"""The Django project: one app per subject, and the ways in (web, API, commands)."""
