"""What the agent's tools reach in a run: records, what each tool does to them, and faults."""
