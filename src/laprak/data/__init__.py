"""A user's file becomes a typed table, with a record of what was done to it."""
