"""The Django project: one app per subject, and the ways in (web, API, commands)."""

import gc

# Loading modules, and then each batch of calls, makes many thousands of objects. At the default
# of 700, the collector would walk all of Django's own again and again.
gc.set_threshold(50_000)
