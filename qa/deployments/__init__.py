"""Recording what went live, putting it live, and taking it back."""
