"""A FuseSoC core: its target `default`, and what that depends on in the same repository."""

from pathlib import Path, PurePosixPath
from types import SimpleNamespace
from typing import Any

from host.new_core.heap import Heap
from protocol.errors import InputError


def read_fusesoc(path: Path, heap: Heap) -> None:
    """Nothing is fetched or generated."""
    from fusesoc.core import Core
    from fusesoc.coremanager import CoreManager, DependencyError
    from fusesoc.library import Library

    settings = {"resolve_env_vars_early": False, "allow_additional_properties": True}
    manager = CoreManager(SimpleNamespace(cache_root=path.parent, **settings))
    flags = {"target": "default", "is_toplevel": True}
    root = next((up for up in path.resolve().parents if (up / ".git").exists()), path.parent)
    try:
        main: Any = Core(manager.core2parser, path, path.parent)
        cores = [main]
        if main.get_depends(flags):
            manager.add_library(Library("project", str(root)), [])
            cores = manager.get_depends(main.name, flags)
        # A core comes after those that it depends on, and so its parameters win.
        declared: dict[str, Any] = {}
        for core in cores:
            own_flags = flags | {"is_toplevel": core.name == main.name}
            for file in core.get_files(own_flags):
                _add(Path(core.core_root), file, heap)
            parameters = core.get_parameters(own_flags, declared)
            declared |= parameters
            for name, parameter in parameters.items():
                _set(name, parameter, heap, is_top=core.name == main.name)
        target = main.get_target(flags)
        if target and target.toplevel:
            heap.top = main.get_toplevel(flags).split()[0]
    except DependencyError as error:
        raise InputError(
            f"{path} depends on {error.value}, which FuseSoC cannot find under {root}. "
            "Name the source files or their folders instead."
        ) from None
    except (SyntaxError, ValueError, RuntimeError, TypeError, AttributeError) as error:
        raise InputError(f"FuseSoC cannot read {path}: {error}") from None


def _add(folder: Path, file: dict[str, Any], heap: Heap) -> None:
    source = folder / file["name"]
    if file.get("is_include_file"):
        heap.search(folder / file.get("include_path", source.parent.absolute()))
    else:
        heap.add(source, file.get("logical_name", "work"))
    if copy := file.get("copyto"):
        name = PurePosixPath(copy, source.name if copy.endswith(("/", ".")) else "")
        if source.parts[-len(name.parts) :] == name.parts:
            heap.search(source.absolute().parents[len(name.parts) - 1])
        elif not name.is_absolute() and ".." not in name.parts:
            heap.copies[str(name)] = source.resolve()


def _set(name: str, parameter: dict[str, Any], heap: Heap, is_top: bool) -> None:
    if (value := parameter.get("default")) is None:
        return
    if parameter["paramtype"] == "vlogdefine":
        heap.define(name, value)
    elif is_top and parameter["paramtype"] in ("vlogparam", "generic"):
        heap.parameters[name] = value
