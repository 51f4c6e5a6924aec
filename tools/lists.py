"""Lists compiled alone, to be swapped into a running recogniser."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from decoder.acoustic import load_model
from decoder.errors import GrammarError
from decoder.graph import Graph
from decoder.labels import Role

from .apart import compiling
from .cache import require_pynini

type ListSource = str | Path | list[Any]


def list_source(values: ListSource) -> Path | list[Any]:
    if isinstance(values, Mapping):
        raise GrammarError("a list cannot be a mapping; give values as {'in': ..., 'out': ...}")
    return Path(values) if isinstance(values, str | Path) else list(values)


def compile_list(
    values: ListSource, output: str | Path, *, model: str | Path | None = None
) -> None:
    """Compile a list, or a list file, to a file that `Recognizer.set_list` loads without pynini."""
    _compile(values, str(load_model(model).name), {}, Role.VALUES, output)


def compile_list_apart(values: ListSource, model: str | None, overrides: Any, role: Role) -> Graph:
    require_pynini()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "list.graph")
        with compiling(_compile, values, model, overrides, role, output) as wait:
            wait()
        return Graph.load(output)


def _compile(
    values: ListSource, model: str | None, overrides: Any, role: str, output: str | Path
) -> None:
    require_pynini()
    from wfst.compile import compile_list

    source, loaded = list_source(values), None if model is None else load_model(model)
    compile_list(source, loaded, overrides, Role(role)).save(Path(output))
