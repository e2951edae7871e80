"""Gold labels, and what they show about a judge."""
