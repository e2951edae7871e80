"""Invented calls to the example company, each with the faults that were written into it."""

from qa.demo.calls.history import VERSIONS, demo_calls, release_times, sample_calls
from qa.demo.calls.script import DemoCall, Fault
