"""How much Cohortlens takes on. Input past a limit is refused before the memory is spent."""

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_LONG_ROWS = 5_000_000
MAX_STUDENTS = 200_000
MAX_ITEMS = 5_000
MAX_CELLS = 25_000_000
MAX_K = 50
