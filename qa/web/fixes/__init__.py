"""What to fix next: lost bookings, recurring patterns and callers to ring back."""
