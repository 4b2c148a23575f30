"""The design hash that a core's descriptor must show, without running Migen each time."""

from pathlib import Path

from boards.cache import cached, source_hash
from crypto_fpga.catalog import CoreSpec
from protocol.link import Link


def expected_design_hash(spec: CoreSpec, link: Link) -> str:
    def compute() -> str:
        from crypto_fpga.top import design_hash, link_design

        return design_hash(link_design(spec, link))

    def build(folder: Path) -> None:
        (folder / "hash").write_text(compute())

    if spec.architecture.is_external:
        return compute()
    key = (source_hash("protocol", "crypto_fpga"), spec.name, link)
    return (cached("design-hash", key, build) / "hash").read_text()
