"""How much one file may hold. docs/formats.md states the same figures."""

MAX_FILE_BYTES = 200 * 2**20
MAX_PAGES = 10_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_PIXELS = 200_000_000

# Enforced on the converter's process from outside.
MAX_SILENT_SECONDS = 120
MAX_MEMORY_BYTES = 4 * 2**30
