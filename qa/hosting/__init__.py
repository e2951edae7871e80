"""Running callqa: its database, processes, logs and backups."""
