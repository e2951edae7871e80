"""Measures a judge against the labels that people gave. Plain Python, no Django."""
