"""Keeping a user's algorithm apart from the built-in one of the same name."""

import inspect
from copy import copy

from crypto_fpga.hash_function import HashFunction

# Results go by name, so nothing of a user's may pass for ours.
PREFIX = "own-"


def renamed(algorithm: HashFunction) -> HashFunction:
    """The same algorithm as `own-NAME`. Its own code and its vector files keep the plain name."""
    kind = type(algorithm)
    twin = copy(algorithm)
    members = {"__module__": kind.__module__, "vector_files": algorithm.vector_files}
    object.__setattr__(twin, "__class__", type(kind.__name__, (kind,), members))
    methods = (name for name, _ in inspect.getmembers(kind, inspect.isfunction) if name[0] != "_")
    # `keyed` gives the algorithm itself, or a copy, which must have the new name.
    vars(twin).update({name: getattr(algorithm, name) for name in methods if name != "keyed"})
    vars(twin)["name"] = PREFIX + algorithm.name
    return twin
