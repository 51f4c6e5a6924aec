"""The kernel's timeout, run as plain Python so that the debugger needs no copy of it."""

from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from decoder import kernel


def timed_out(token: np.void, link: np.void, status: np.void, rules: np.void) -> bool:
    # It is compiled only to be inlined, so Python cannot call it as it is.
    rule = cast(Any, kernel._timed_out).py_func
    return bool(rule(*map(_fields, (token, link, status, rules))))


def _fields(record: np.void) -> SimpleNamespace:
    return SimpleNamespace({name: record[name] for name in record.dtype.names or ()})
