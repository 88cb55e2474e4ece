"""The sizes past which input is refused. docs/input.md and docs/formats.md state them."""

MAX_COLUMNS = 20_000
MAX_CLASSES = 2_000
MAX_CATEGORIES = 1_000_000
#: Bins of all columns, times classes.
MAX_COUNTS = 100_000_000
MAX_TREE_BYTES = 256 * 2**20
MAX_NODES = 2_000_000
MAX_DEPTH = 10_000
