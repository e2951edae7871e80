"""How callqa holds up with many calls. `python -m benchmarks.scale --help` lists the measures."""
