"""How kernels are compiled and cached."""

import contextlib
import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}


@cache
def _shared_sources() -> bytes:
    paths = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).digest()


class _ForgivingCache(caching.FunctionCache):
    """numba's disk cache, where a damaged or unwritable file only costs a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only the kernel's own file, and would miss a change in what it calls.
        own_source = Path(inspect.getfile(function)).read_bytes()
        self._cache_file = caching.IndexDataCacheFile(
            cache_path=self.cache_path,
            filename_base=self._impl.filename_base,
            source_stamp=hashlib.sha256(own_source + _shared_sources()).hexdigest(),
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(sig, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, and keep it on disk where that is possible."""
    dispatcher: Any = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError, OSError):  # no folder is writable
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher


def inner(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It may not allocate arrays."""
    return numba.njit(**_INNER_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Like `inner`, for a few lines that sit in a hot loop."""
    return numba.njit(**_INNER_OPTIONS, forceinline=True)(function)


def inlined_sum(function: Callable[..., Any]) -> Any:
    """Like `inlined`, for a loop that may add up in any order, and so can be vectorised."""
    return numba.njit(**_INNER_OPTIONS, forceinline=True, fastmath={"reassoc", "contract"})(
        function
    )


class _FirstCompilation(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self.pending = [callback]

    def on_start(self, event: event.Event) -> None:
        if self.pending:
            self.pending.pop()()

    def on_end(self, event: event.Event) -> None:
        pass


def announce_compilation(callback: Callable[[], object]) -> None:
    """Call `callback` once, if and when a kernel is not found in the cache."""
    event.register("numba:compile", _FirstCompilation(callback))
