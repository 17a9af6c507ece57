"""Measure a live lab: what to run, what it shows, and how that is kept."""
