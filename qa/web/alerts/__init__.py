"""Where alerts go, and what was sent."""
