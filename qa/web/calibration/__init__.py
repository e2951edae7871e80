"""Calibration: gold labels, planted faults, acceptance and the comparison of judges."""
