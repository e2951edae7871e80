"""Where an admin connects an agent to its platform, its carrier and their own service."""
