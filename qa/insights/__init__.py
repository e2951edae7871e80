"""What the live calls add up to, and what to fix next."""
