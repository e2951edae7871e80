"""The invented company that `serve --demo` shows."""
