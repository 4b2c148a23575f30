"""From the master's Wishbone to each register bus, every access as short as that bus allows.

LiteX's `Wishbone2AXILite` rests for a cycle before each access, which would count against the core,
and LiteX has no masters for the others. None of its masters is harsh.
"""

from typing import Any, cast

from migen import Case, Module, Mux, Replicate, Signal

from crypto_fpga.external.adapters.harshness import Harshness
from crypto_fpga.external.adapters.module import UserModule
from crypto_fpga.external.interfaces.bus import Bus
from crypto_fpga.external.user_core import UserCore

# The roles to drive, the word that is read, and "the access ends in this cycle".
Connection = tuple[dict[str, Any], Any, Any]


class Bridge(Module):
    """A harsh master pauses before any access, and meanwhile serves other slaves.

    Those have the same registers as the core, so that it goes wrong if it listens.

    asks    : An access of the core is under way.
    strays  : It is not, and the shared wires carry one of another slave's.
    writing : For a shared wire: this access, or that stray one, is a write.
    is_pending : On a bus whose writes end early: the core has yet to finish one.

    A harsh master is also told what else it may do:

    reads_on, next_address : This read is followed by another, and where.
    may_poll : The program's `harmless_read` may go with this write.
    hurries  : A port is watched next, and may only pulse, so responses are taken at once.
    """

    is_pending: Any = None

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
            self.reads_on, self.may_poll = Signal(name="reads_on"), Signal(name="may_poll")
            self.hurries = Signal(name="hurries")
            self.next_address = Signal(len(bus.adr), name="next_address")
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
        """The addresses and the word to write are driven already, unless this gives them."""
        raise NotImplementedError

    def since(self, event: Any) -> Signal:
        """High from the cycle after `event` until the access has ended."""
        flag = Signal(name="since")
        self.sync += flag.eq((flag | event) & self.asks & ~self.bus.ack & ~self.rst)
        return flag

    def stray_bit(self, number: int) -> Any:
        return self.strays & self.noise[number] if self.harsh else 0

    def address(self, is_valid: Any, own: Any = None) -> Any:
        own = self.bus.adr if own is None else own
        return Mux(self.harsh.is_on & ~is_valid, self.stray_address, own) if self.harsh else own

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
        self.comb += takes.eq(is_due & (is_eager | self.hurries))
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
