"""What a notebook's hidden first and last cells use."""

from laprak.notebook.step import Step, open_step

__all__ = ["Step", "open_step"]
