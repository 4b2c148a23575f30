"""The comment at the top of exported Verilog: what it is, and how to drive it."""

import textwrap
from importlib.metadata import version

from crypto_fpga.catalog import CoreSpec
from crypto_fpga.gateware.verilog import Design
from protocol.link import SEED_BYTES, SEEDING_VARIANT, Link

_HANDSHAKE = (
    "Everything acts on the rising edge of clk. A word moves when valid and ready are high."
)

# By the name of the top module.
_CONTRACTS = {
    "hash_core": [
        _HANDSHAKE,
        "Each port ends in its lane's number. Pulse init before each message. Send the padded "
        "message on data, first byte in the top bits, with first and last high in its first and "
        "last block. Hold length, the unpadded bits, steady if the algorithm needs it. Take the "
        "digest from digest. busy is high while the core computes.",
    ],
    "hash_fifo": [
        _HANDSHAKE,
        "rst is synchronous and active high; give it one cycle at the start. Each other port ends "
        "in its lane's number. Send the padded message on din, first byte in the top bits, with "
        "din_last high in its last block. Take the digest from dout; the next message may follow.",
    ],
    "hash_axis": [
        _HANDSHAKE,
        "rst is synchronous and active high; give it one cycle at the start. Both streams are "
        "AXI4-Stream, with the first byte in the low bits. The core pads: send the bare message. "
        "Only the beat with tlast may have bits of tkeep low, from the top, and only the empty "
        "message has none high. The next message may follow the digest.",
    ],
    "crypto_fpga": [
        "Everything acts on the rising edge of clk. Pulse rst_n low and then init high before each "
        "message. Hold load with a word of the padded message on idata until ack, with eom on the "
        "last. Then hold fetch until ack for each word of the digest on odata. Words have their "
        "first byte in the top bits."
    ],
}
_EXTENDING = {
    "hash_core": "The output goes on for as long as it is taken.",
    "hash_fifo": "The output goes on until a word is taken with dout_last high.",
    "hash_axis": "output_bytes, from 1 up, is the output's length. Hold it during the message.",
    "crypto_fpga": "Raise eom with fetch while a further block of output is to be fetched.",
}

_ENCODED = "Encode any key and strings as the standard says, and send them as part of the message."


def header(
    spec: CoreSpec, design: Design, link: Link | None, design_hash: str, command: str
) -> str:
    """`link` is `None` outside the scope `link`."""
    entries = {
        "Core": [f"{spec.name}: {spec.algorithm.version}; {spec.architecture.summary}"],
        "Message": [_ENCODED] if spec.algorithm.takes else [],
        "Design": [f"{design_hash}, as results name it. This comment is no part of the hash."],
        "Made by": [f"sasebo-checker {version('sasebo-checker')}:", command],
        "Module": [design.top],
        "Inputs": [_ports(design.inputs)],
        "Outputs": [_ports(design.outputs)],
        "Use": _use(spec, design),
        "Masks": _masks(spec, design),
        "Timing": _timing(spec, link),
    }
    lines = []
    for label, paragraphs in entries.items():
        # A path may hold a line end, which would end the comment.
        texts = [each.encode("unicode_escape").decode() for each in paragraphs]
        rows = [
            row for text in texts for row in _wrapped(text, is_whole=text.startswith("checker "))
        ]
        lines += [f"// {label if n == 0 else '':8}| {row}" for n, row in enumerate(rows)]
    return "\n".join(lines) + "\n\n"


def _wrapped(text: str, is_whole: bool) -> list[str]:
    return [text] if is_whole else textwrap.wrap(text, 86, break_on_hyphens=False)


def _ports(widths: dict[str, int]) -> str:
    return ", ".join(name if n == 1 else f"{name}[{n - 1}:0]" for name, n in widths.items())


def _use(spec: CoreSpec, design: Design) -> list[str]:
    if design.top not in _CONTRACTS:
        return ["The ports are the core's own, with the manifest's constants tied."]
    use = list(_CONTRACTS[design.top])
    if spec.framing.sends_length and design.top in ("hash_fifo", "crypto_fpga"):
        use.append("The unpadded length in bits goes first, as 64 bits.")
    if any(each.output_block_bits for each in spec.variants):
        use.append(_EXTENDING[design.top])
    if len(spec.variants) > 1:
        port = "idata during init" if design.top == "crypto_fpga" else "variant"
        choices = ", ".join(f"{n} {each.name}" for n, each in enumerate(spec.variants))
        use.append(f"{port} chooses the algorithm: {choices}.")
    return use


def _masks(spec: CoreSpec, design: Design) -> list[str]:
    if not spec.architecture.is_masked:
        return []
    seed = f"{SEED_BYTES} bytes from a true source of randomness"
    if design.top == "crypto_fpga":
        need = f"hash a message of {seed}, with {SEEDING_VARIANT} on idata during init"
    elif "seed" in design.inputs:
        need = f"put {seed} on seed, a word in each cycle with seed_valid, and wait 18 cycles"
    else:
        return ["Give each message new shares, and random new bits in every cycle, all secret."]
    return [
        f"The generator starts from a constant, which is no secret. After power-up, {need}.",
        "The message and the digest are plain at the ports. Synthesis must not move registers.",
    ]


def _timing(spec: CoreSpec, link: Link | None) -> list[str]:
    timing = [f"A word takes {link.cycles_per_word} cycles on the {link} link."] if link else []
    if cycles := spec.architecture.cycles:
        parts = [f"{cycles.per_block} cycles for a block of {spec.algorithm.block_bits} bits"]
        if cycles.overlap:
            parts.append(f"{cycles.per_block - cycles.overlap} if the next one is waiting")
        if cycles.final:
            parts.append(f"{cycles.final} more at the end")
        if spec.algorithm.output_block_bits:
            parts.append(f"{cycles.per_output_block} for each further block of output")
        timing.append(f"The core computes for {', '.join(parts)}.")
    return [*timing, "`checker latency` measures the cycles with input and output."]
