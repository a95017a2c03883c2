"""The Word file, built from the HTML in which Typst has resolved every number."""
