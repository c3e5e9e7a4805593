"""How large a log may be. Sizes come from headers, so a refusal loads nothing."""

from steadyhand.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1024  # State and action together.
MAX_VALUES = 250_000_000  # 2 GB as float64.
MAX_TEXT_BYTES = 8 * 10**9


def check_size(rows: int, columns: int) -> None:
    sizes = [
        ("rows", rows, MAX_ROWS),
        ("state and action columns", columns, MAX_COLUMNS),
        ("numbers", rows * columns, MAX_VALUES),
    ]
    for what, size, limit in sizes:
        if size > limit:
            raise InputError(
                f"{size:,} {what} exceed the limit of {limit:,}; use fewer episodes or columns"
            )
