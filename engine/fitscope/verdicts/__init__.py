"""Judges where a run ended, from the numbers alone."""
