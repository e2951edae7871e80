"""Scores a call against a rubric. Plain Python: nothing here needs Django or a database."""
