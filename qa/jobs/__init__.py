"""Background work: what is due, who holds it, and what follows a failure."""
