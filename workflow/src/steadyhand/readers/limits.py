"""How large a log may be. Sizes come from headers, so a refusal loads nothing."""

from steadyhand.errors import InputError

MAX_ROWS = 10_000_000
MAX_COLUMNS = 1024  # State and action together.
MAX_VALUES = 250_000_000  # 2 GB as float64.
MAX_TEXT_BYTES = 8 * 10**9  # Once expanded.
MAX_LINE_BYTES = 2**22
MAX_MATLAB_BYTES = 10**9  # Once expanded. Such a file can only be loaded whole.


def check(what: str, size: float, limit: int) -> None:
    if size > limit:
        raise InputError(f"the {what} exceed the limit of {limit:,}; use fewer episodes or columns")


def check_size(rows: float, columns: int) -> None:
    check("rows", rows, MAX_ROWS)
    check("state and action columns", columns, MAX_COLUMNS)
    check("numbers", rows * columns, MAX_VALUES)
