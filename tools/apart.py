"""Compiling in another process, because pynini holds the GIL and would stall every stream."""

import json
import os
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from decoder.errors import EarmarkError, GrammarError


@contextmanager
def compiling[T](
    function: Callable[..., T], *arguments: object, background: bool = False
) -> Iterator[Callable[[], T]]:
    """Yield a call that waits for the function's result. Leaving the block kills the process.

    Arguments and result travel as JSON, with paths among the arguments as strings. In the
    `background`, the process has a low priority and does not get the terminal's Ctrl-C.
    """
    name = f"{function.__module__}:{function.__name__}"
    job = json.dumps([name, arguments, background], default=str).encode()
    command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
    # Not `with`, which would close the pipes under a thread that is still waiting.
    process = subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=background
    )

    def result() -> T:
        answer, errors = process.communicate(job)
        if process.returncode:
            raise GrammarError(errors.decode(errors="replace").strip() or "compiling was stopped")
        return json.loads(answer)

    try:
        yield result
    finally:
        process.kill()
        process.wait()


if __name__ == "__main__":
    name, arguments, background = json.load(sys.stdin)
    if background and hasattr(os, "nice"):
        os.nice(10)
    try:
        print(json.dumps(pkgutil.resolve_name(name)(*arguments)))
    except EarmarkError as error:
        sys.exit(str(error))
