"""A core's Verilog in a scope. A warm cache finds it without running Migen."""

import json
from pathlib import Path

from boards.cache import cached, source_hash
from crypto_fpga.catalog import CoreSpec
from crypto_fpga.verilog import Design
from host.scopes import Scope, scope_design
from protocol.link import Link


def cached_design(spec: CoreSpec, scope: Scope, link: Link = Link.CLASSIC) -> Design:
    def build(folder: Path) -> None:
        (folder / "design.json").write_text(json.dumps(vars(scope_design(spec, scope, link))))

    if spec.architecture.is_external:
        return scope_design(spec, scope, link)
    key = (source_hash("protocol", "crypto_fpga"), spec.name, scope, link)
    return Design(**json.loads((cached("design", key, build) / "design.json").read_text()))
