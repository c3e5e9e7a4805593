"""The one way to compile a function with Numba."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import ismodule
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

# The target triple, the processor's name and its features, as Numba compiles for them.
PROCESSOR: tuple[str, str, str] = cpu_target.target_context.codegen().magic_tuple()


def compiled(function: Callable | None = None, **options: Any) -> Any:
    """`njit`, cached where a folder allows. Use it bare, or as `@compiled(fastmath=True)`.

    Division by zero gives infinity or NaN, as in NumPy.
    """
    if function is None:
        return partial(compiled, **options)
    # Numba names its files after the function alone. So unlike nodes that share a folder would
    # overwrite each other's code, and an edit to a callee in another file would go unnoticed.
    sources = [Path(file).read_bytes() for file in sorted(_source_files(function.__globals__))]
    digest = hashlib.sha256(repr((PROCESSOR, options)).encode() + b"".join(sources))
    function.__qualname__ += f"_{digest.hexdigest()[:12]}"
    dispatcher = njit(**{"error_model": "numpy", **options})(function)
    with suppress(RuntimeError):  # No folder can be written, so each process compiles anew.
        dispatcher._cache = _OptionalCache(function)
    return dispatcher


def _source_files(namespace: dict[str, Any]) -> set[str]:
    """A module's file, and those of the library that it can reach through what it imports."""
    homes = {
        value.__name__ if ismodule(value) else getattr(value, "__module__", "")
        for value in namespace.values()
    }
    callees = (home for home in homes - {namespace["__name__"]} if home.startswith("steadyhand."))
    return {namespace["__file__"]}.union(*(_source_files(vars(sys.modules[x])) for x in callees))


class _OptionalCache(FunctionCache):
    """A full disk, or another user's files, cost only the time to compile."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(signature, context)

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, code)
