"""People's work on calls: the queue, blind audits, and reviews of the machine's findings."""
