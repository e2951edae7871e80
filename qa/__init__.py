"""The Django project: one app per subject, and the ways in (web, API, commands)."""

from qa.collector import tune_for_pages_and_jobs

tune_for_pages_and_jobs()
