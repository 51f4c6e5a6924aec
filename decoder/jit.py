"""The one way in which kernels are compiled."""

import contextlib
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


def kernel[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compile to cached machine code that releases the GIL.

    numba's cache misses changes in other files, so a kernel calls only kernels of its own file.
    """
    defaults: dict[str, Any] = {"nogil": True, "error_model": "numpy"}
    compiled: Any = numba.njit(**defaults | options)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:
        _say("no cache folder can be written, so each start is slow; set NUMBA_CACHE_DIR to one")
    return cast(F, compiled)


def brief_kernel[F: Callable[..., Any]](function: F) -> F:
    """For microseconds of work. It keeps the GIL, which would take longer than that to get back."""
    return kernel(function, nogil=False)


def vector_kernel[F: Callable[..., Any]](function: F) -> F:
    """Like `brief_kernel`, but free to reorder sums. Its values must all be finite."""
    return kernel(function, nogil=False, fastmath=True)


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import its whole compiler, and SciPy. Finished code needs neither.
        rtsys.initialize(target_context)
        code = self._load_overload(sig, target_context)
        # Two processes that save different signatures at once can take the same file.
        if code is not None and code.signature.args == sig:
            return code
        _say("compiling for this CPU, which takes about 10 s once after installing")
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk costs only time.
            super().save_overload(sig, data)


@cache
def _say(message: str) -> None:
    """Once a process. Unless the application has set up logging, it goes to standard error."""
    logging.getLogger("earmark").warning("earmark: %s", message)
