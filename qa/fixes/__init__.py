"""From a pattern to a fix, and whether the fix worked on live calls."""
