"""From the master's Wishbone to each register bus, every access as short as that bus allows.

LiteX's `Wishbone2AXILite` rests for a cycle before each access, which would count against the core,
and LiteX has no masters for the others. None of its masters is harsh.
"""

from typing import Any, cast

from migen import Case, If, Module, Mux, Replicate, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.interfaces.bus import Bus
from crypto_fpga.external.user_core import UserCore

# The roles to drive, the word that is read, and "the access ends in this cycle".
Connection = tuple[dict[str, Any], Any, Any]

_NONSEQ, _PRIVILEGED_DATA = 0b10, 0b0011
_MOST_UNANSWERED = 7


class Bridge(Module):
    """A harsh master pauses before any access, and meanwhile serves other slaves.

    Those have the same registers as the core, so that it goes wrong if it listens.

    asks    : An access of the core is under way.
    strays  : It is not, and the shared wires carry one of another slave's.
    writing : For a shared wire: this access, or that stray one, is a write.
    """

    def __init__(
        self, user: UserCore, bus: Any, core: UserModule, rst: Signal, harsh: Harshness | None
    ):
        self.user, self.bus, self.port, self.rst, self.harsh = user, bus, core.port, rst, harsh
        self.asks: Any = bus.stb
        self.strays: Any = 0
        if harsh:
            self.asks, self.strays = Signal(name="asks"), Signal(name="strays")
            self.noise, addresses = harsh.noise(), user.manifest.program.addresses
            self.stray_address = Signal(len(bus.adr), name="stray_address")
            which = Signal(16, name="which")
            self.comb += [
                self.asks.eq(bus.stb & ~harsh.delay(bus.ack | rst)),
                self.strays.eq(harsh.is_on & ~self.asks & ~rst),
                which.eq(self.noise[-8:] * len(addresses)),
                Case(which[8:], {n: self.stray_address.eq(at) for n, at in enumerate(addresses)}),
            ]
        self.writes, self.reads = self.asks & bus.we, self.asks & ~bus.we
        self.writing = self.writes | self.stray_bit(0) if harsh else self.writes

        # # #

        roles = dict.fromkeys(cast(Bus, user.interface).addresses, self.address(self.asks))
        roles[user.channels.message] = self.word(self.asks)
        own, data, answers = self.connect()
        self.comb += [bus.dat_r.eq(data), bus.ack.eq(self.asks & answers)]
        core.drive(rst, **roles | own)

    def connect(self) -> Connection:
        raise NotImplementedError

    def since(self, event: Any) -> Signal:
        """High from the cycle after `event` until the access has ended."""
        flag = Signal(name="since")
        self.sync += flag.eq((flag | event) & self.asks & ~self.bus.ack & ~self.rst)
        return flag

    def stray_bit(self, number: int) -> Any:
        return self.strays & self.noise[number] if self.harsh else 0

    def address(self, is_valid: Any) -> Any:
        if not self.harsh:
            return self.bus.adr
        return Mux(self.harsh.is_on & ~is_valid, self.stray_address, self.bus.adr)

    def word(self, is_valid: Any) -> Any:
        if not self.harsh:
            return self.bus.dat_w
        return Mux(self.harsh.is_on & ~is_valid, Replicate(self.noise, 4), self.bus.dat_w)

    def strobes(self) -> Any:
        return Mux(self.writing if self.harsh else self.bus.we, self.bus.sel, 0)

    def takes_response(self, is_due: Any, valid: Any) -> Any:
        """A harsh master waits for a response before it is ready, and then for longer."""
        if not self.harsh:
            return is_due
        was_offered, takes = Signal(name="was_offered"), Signal(name="takes")
        is_late = self.harsh.delay(~valid | takes)
        self.sync += was_offered.eq(valid & ~takes)
        is_eager = ~self.harsh.is_on | ~is_late & (was_offered | ~self.harsh.chance[-1])
        self.comb += takes.eq(is_due & is_eager)
        return takes


class SecworksBridge(Bridge):
    def connect(self) -> Connection:
        return {"cs": self.asks, "we": self.writing}, self.port["read_data"], 1


class RamBridge(Bridge):
    def connect(self) -> Connection:
        port, bus = self.port, self.bus
        ready = port.get("ready", 1)
        is_taken = self.since(ready)
        answered: Any = ready
        for _ in range(self.user.manifest.options["read_delay"]):
            answered = self.since(answered)
        selects = self.asks & ~is_taken
        # Without `cs`, nothing else tells the core that a write is not its own.
        writes = self.writing if "cs" in port else self.writes
        roles = {
            "cs": selects,
            "we": writes if len(port["we"]) == 1 else Mux(writes, bus.sel, 0),
            "re": self.reads & ~is_taken,
            "be": bus.sel,
            "address": self.address(self.asks),
        }
        return roles, port["read_data"], Mux(bus.we, ready, answered)


class WishboneBridge(Bridge):
    def connect(self) -> Connection:
        port, cycle = self.port, self.asks
        # A pipelined slave takes each cycle of `stb` for another request.
        strobe = self.asks & ~self.since(~port["stall"]) if "stall" in port else self.asks
        if self.harsh:
            # An interconnect chooses its slave by `stb`, or by `cyc` (B4, rule 3.30).
            cycle = cycle | self.stray_bit(1)
            if "cyc" in port and "stall" not in port:
                strobe = strobe | self.strays & ~self.noise[1]
        roles = {"cti": 0, "bte": 0, "cyc": cycle, "stb": strobe, "we": self.writing}
        return roles | {"sel": self.bus.sel}, port["dat_r"], port["ack"] | port.get("err", 0)


class ApbBridge(Bridge):
    def connect(self) -> Connection:
        enables = shared = self.since(1)
        if self.harsh:
            was_setup = Signal(name="was_setup")
            self.sync += was_setup.eq(self.strays & ~was_setup)
            shared = enables | self.strays & was_setup
        roles = {"pstrb": self.strobes(), "pprot": 0}
        roles |= {"psel": self.asks, "penable": shared, "pwrite": self.writing}
        return roles, self.port["prdata"], enables & self.port.get("pready", 1)


class AxiLiteBridge(Bridge):
    def connect(self) -> Connection:
        port, bus, harsh = self.port, self.bus, self.harsh
        roles = {"wstrb": self.strobes(), "awprot": 0, "arprot": 0}
        for channel, wanted in (("aw", self.writes), ("w", self.writes), ("ar", self.reads)):
            moves = port[f"{channel}ready"]
            if harsh and channel != "ar":
                # Address and data go apart, in either order.
                wanted = wanted & ~harsh.delay(~self.asks | bus.ack)
                moves = moves & wanted
            roles[f"{channel}valid"] = wanted & ~self.since(moves)
        roles["bready"] = self.takes_response(self.writes, port["bvalid"])
        roles["rready"] = self.takes_response(self.reads, port["rvalid"])
        answers = Mux(bus.we, port["bvalid"], port["rvalid"])
        if harsh:
            roles |= {f"{each}addr": self.address(port[f"{each}valid"]) for each in ("aw", "ar")}
            roles["wdata"] = self.word(port["wvalid"])
            answers &= port["bready"] | port["rready"]
        return roles, port["rdata"], answers


class AhbLiteBridge(Bridge):
    """A write ends with its address phase, so the next access overlaps its data phase."""

    def connect(self) -> Connection:
        port, bus = self.port, self.bus
        ready, addresses = Signal(name="hready"), Signal(name="addresses")
        word, is_elsewhere = Signal(len(bus.dat_w), name="word"), Signal(name="is_elsewhere")
        in_data_phase = self.since(ready)
        elsewhere = self.stray_bit(1) & ("hsel" in port) if self.harsh else 0
        # Another slave's wait states hold up our address phase.
        others_wait = is_elsewhere & self.harsh.draws() if self.harsh and "hready" in port else 0
        self.comb += [
            ready.eq(Mux(others_wait, 0, port.get("hreadyout", 1))),
            addresses.eq(self.asks & ~in_data_phase),
        ]
        self.sync += [
            If(ready, word.eq(self.word(self.writes)), is_elsewhere.eq(elsewhere)),
            If(self.rst, is_elsewhere.eq(0)),
        ]
        roles = {
            "hsel": addresses | self.stray_bit(2) & ~self.noise[1] if self.harsh else addresses,
            "haddr": self.address(addresses),
            "htrans": Mux(addresses | elsewhere, _NONSEQ, 0),
            "hwrite": self.writing,
            "hwdata": word,
            "hready": ready,
            "hsize": len(bus.sel).bit_length() - 1,
            "hburst": 0,
            "hprot": _PRIVILEGED_DATA,
            "hmastlock": 0,
        }
        return roles, port["hrdata"], ready & (bus.we | in_data_phase)


class ObiBridge(Bridge):
    """A write ends with its grant, so the next access need not wait for its response."""

    def connect(self) -> Connection:
        port, bus = self.port, self.bus
        unanswered = Signal(max=_MOST_UNANSWERED + 1, name="unanswered")
        requests, granted, answered = (
            Signal(name=name) for name in ("requests", "granted", "answered")
        )
        was_granted = self.since(granted)
        ready = self.takes_response(1, port["rvalid"]) if "rready" in port else 1
        self.comb += [
            requests.eq(self.asks & ~was_granted & (unanswered != _MOST_UNANSWERED)),
            granted.eq(requests & port["gnt"]),
            answered.eq(port["rvalid"] & ready & (unanswered != 0)),
        ]
        self.sync += unanswered.eq(Mux(self.rst, 0, unanswered + granted - answered))
        roles = {
            "req": requests,
            "addr": self.address(requests),
            "we": self.writing,
            "be": bus.sel,
            "rready": ready,
        }
        return (
            roles,
            port["rdata"],
            Mux(bus.we, granted, was_granted & answered & (unanswered == 1)),
        )
