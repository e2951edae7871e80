"""A call's audio, and the player on the review screen."""
