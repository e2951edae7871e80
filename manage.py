#!/usr/bin/env python
"""`python manage.py X` is the same as `callqa X`."""

from qa.cli import main

if __name__ == "__main__":
    main()
