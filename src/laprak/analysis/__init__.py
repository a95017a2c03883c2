"""The statistics. Nothing here knows of notebooks or reports."""
