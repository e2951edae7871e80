"""An app that gives real workers something to do."""
