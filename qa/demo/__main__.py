"""Loads the demo into the database that `serve --demo` has opened. See `qa.demo.loader`."""

import django

if __name__ == "__main__":
    django.setup()

    from qa.accounts.first_login import demo_admin
    from qa.demo.load import load_demo
    from qa.demo.loader import marker

    load_demo(demo_admin())
    marker().unlink()
