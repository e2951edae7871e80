"""The commands of `callqa`."""
