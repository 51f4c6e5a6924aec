"""Two of the kernel's rules, run as plain Python so that the debugger needs no copy of them."""

from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decoder import kernel

# They are compiled only to be inlined, so Python cannot call them as they are.
# NumPy's `max` and `min` let a rule for one record take whole arrays.
_PLAIN: dict[str, Any] = vars(kernel) | {"max": np.maximum, "min": np.minimum}
_PLAIN |= {
    name: FunctionType(value.py_func.__code__, _PLAIN)
    for name, value in _PLAIN.items()
    if hasattr(value, "py_func")
}


def timed_out(token: np.void, link: np.void, status: np.void, rules: np.void) -> bool:
    return bool(_PLAIN["_timed_out"](*map(_fields, (token, link, status, rules))))


def pooled(links: NDArray[np.void], rules: np.void) -> NDArray[np.float64]:
    """Return the log ratio of each link's command so far."""
    return np.asarray(_PLAIN["_pooled"](_fields(links), _fields(rules)), float)


def _fields(records: np.void | NDArray[np.void]) -> SimpleNamespace:
    return SimpleNamespace({name: records[name] for name in records.dtype.names or ()})
