"""Finding callers' details in what they said, to remove them or hide them from a model."""
