"""Messages and progress bars."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may quote a file, without letting the file send commands to the terminal."""
    stream = stream or sys.stdout
    visible = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], text)
    encoding = stream.encoding or "utf-8"
    print(visible.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


class _ProgressHandler(logging.Handler):
    """Draws records that carry `progress=(step, total)` as a bar, and prints warnings."""

    bar: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        if hasattr(record, "progress"):
            if sys.stderr.isatty():
                self._draw(record.getMessage(), *record.progress)
        # Commands print the readers' notes themselves.
        elif record.levelno >= logging.WARNING and not record.name.startswith("steadyhand.readers"):
            self.clear()
            say(f"steadyhand: warning: {record.getMessage()}", sys.stderr)

    def _draw(self, text: str, step: int, total: int) -> None:
        from tqdm import tqdm

        if self.bar is not None and (self.bar.total != total or step < self.bar.n):
            self.clear()
        if self.bar is None:
            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            self.bar = tqdm(desc=text, total=total, initial=step, leave=False, bar_format=layout)
        self.bar.set_description_str(text, refresh=False)
        self.bar.update(step - self.bar.n)
        if step >= total:
            self.clear()

    def clear(self) -> None:
        if self.bar is not None:
            self.bar.close()
            self.bar = None


@contextmanager
def showing_progress() -> Iterator[None]:
    logger, handler = logging.getLogger("steadyhand"), _ProgressHandler()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        handler.clear()
        logger.removeHandler(handler)
        logger.setLevel(level)
