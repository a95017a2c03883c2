"""Sizes past which laprak refuses to start. docs/data.md states them."""

MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
# Of a table with a column for each category, as 64-bit floats.
MAX_ENCODED_CELLS = 100_000_000
MAX_CLASSES = 100
# scikit-learn's trees hold their predictors as 32-bit floats.
MAX_MAGNITUDE = 1e38
MAX_NBAGG = 5_000
# R's seeds are signed 32-bit integers.
MAX_SEED = 2**31 - 1
