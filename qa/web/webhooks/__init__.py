"""Where voice platforms and carriers post their events."""
