"""Runs notebooks in order, on one kernel, through a cache. Knows nothing of bagging."""
