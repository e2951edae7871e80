"""Finding calls by what was meant, and the topics of their requests."""
