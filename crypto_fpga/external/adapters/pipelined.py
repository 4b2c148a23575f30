"""The bridges to buses on which an access may begin before the one before it has ended."""

from typing import Any

from migen import If, Module, Mux, Signal

from crypto_fpga.external.adapters.bridges import Bridge, Connection
from crypto_fpga.external.adapters.harshness import Harshness

_NONSEQ, _PRIVILEGED_DATA = 0b10, 0b0011
_MOST_UNANSWERED = 7


class Reads(Module):
    """A bridge's reads. A harsh master may ask for a step's next word before this one has come.

    requests, address : out  They stand until the core `accepts`.
    is_answered       : in   The core gives `data` for the oldest request.
    due               : out  The requests that it has taken, and not answered.
    is_done, word     : out  For the access that is under way.
    """

    def __init__(self, bridge: Bridge, accepts: Any, data: Any, may_ask: Any = 1):
        self.requests, self.is_answered = Signal(name="requests"), Signal(name="is_answered")
        is_taken = Signal(name="is_taken")

        # # #

        self.comb += is_taken.eq(self.requests & accepts)
        if not (harsh := bridge.harsh):
            self.due, self.address = bridge.since(is_taken), bridge.bus.adr
            self.is_done, self.word = self.is_answered, data
            self.comb += self.requests.eq(bridge.reads & may_ask & ~self.due)
            return
        # `unused` counts the requests whose words the master has yet to use.
        self.due, unused = Signal(2, name="due"), Signal(2, name="unused")
        stands, came_early, is_used = (Signal(name=n) for n in ("stands", "came_early", "is_used"))
        self.address, standing = (Signal(len(bridge.bus.adr), name="address") for _ in range(2))
        early_word = Signal(len(data), name="early_word")
        self.is_done, self.word = came_early | self.is_answered, Mux(came_early, early_word, data)
        is_wanted = (unused == 0) | (unused == 1) & bridge.reads_on & harsh.draws()
        wanted = Mux(unused == 0, bridge.bus.adr, bridge.next_address)
        self.comb += [
            self.requests.eq(stands | bridge.reads & may_ask & is_wanted),
            self.address.eq(Mux(stands, standing, wanted)),
            is_used.eq(bridge.reads & self.is_done),
        ]
        self.sync += [
            stands.eq(self.requests & ~is_taken),
            standing.eq(self.address),
            self.due.eq(self.due + is_taken - self.is_answered),
            unused.eq(unused + is_taken - is_used),
            came_early.eq(self.is_done & ~is_used),
            early_word.eq(self.word),
            If(bridge.rst, *(each.eq(0) for each in (stands, self.due, unused, came_early))),
        ]


class AxiLiteBridge(Bridge):
    def connect(self) -> Connection:
        roles = {"wstrb": self.strobes(), "awprot": 0, "arprot": 0}
        if self.harsh:
            return self._connect_harshly(roles, self.harsh)
        port = self.port
        for channel, wanted in (("aw", self.writes), ("w", self.writes), ("ar", self.reads)):
            roles[f"{channel}valid"] = wanted & ~self.since(port[f"{channel}ready"])
        roles |= {"bready": self.writes, "rready": self.reads}
        return roles, port["rdata"], Mux(self.bus.we, port["bvalid"], port["rvalid"])

    def _connect_harshly(self, roles: dict[str, Any], harsh: Harshness) -> Connection:
        """Beside a write it may read the status, which is of no use but to keep both ways busy."""
        port, has_written = self.port, self._add_writes(roles, harsh)
        # AXI keeps no order between a write and a read.
        self.submodules.reader = reads = Reads(
            self, port["arready"], port["rdata"], ~self.is_pending
        )
        polls = self.writes & self.may_poll & self._drawn_for_access(harsh)
        asks_status, answers = self._offer("ar", polls, harsh), port["rvalid"] & port["rready"]
        has_polled = ~polls | self.since(answers)
        self.comb += reads.is_answered.eq(answers & ~polls)
        address = Mux(polls, self.user.manifest.program.harmless_read or 0, reads.address)
        roles |= {
            "arvalid": reads.requests | asks_status,
            "araddr": self.address(port["arvalid"], address),
            "rready": self.takes_response(self.reads | (reads.due != 0) | polls, port["rvalid"]),
        }
        return roles, reads.word, Mux(self.bus.we, has_written & has_polled, reads.is_done)

    def _add_writes(self, roles: dict[str, Any], harsh: Harshness) -> Any:
        """Address and data go apart, in either order. Returns "the master may go on"."""
        port, is_sent = self.port, 1
        unanswered, left = (Signal(max=_MOST_UNANSWERED + 1, name="unanswered") for _ in range(2))
        moves = {each: port[f"{each}valid"] & port[f"{each}ready"] for each in ("aw", "w", "b")}
        for channel in ("aw", "w"):
            roles[f"{channel}valid"] = self._offer(channel, self.writes, harsh)
            is_sent &= moves[channel] | self.since(moves[channel])
        self.comb += left.eq(unanswered + moves["aw"] - moves["b"])
        self.sync += unanswered.eq(Mux(self.rst, 0, left))
        self.is_pending = unanswered != 0
        roles |= {
            "awaddr": self.address(port["awvalid"]),
            "wdata": self.word(port["wvalid"]),
            "bready": self.takes_response(self.writes | self.is_pending, port["bvalid"]),
        }
        is_posted = self._drawn_for_access(harsh) & (left < _MOST_UNANSWERED)
        return is_sent & ((left == 0) | is_posted)

    def _offer(self, channel: str, is_wanted: Any, harsh: Harshness) -> Signal:
        """A channel's valid, once in an access and after a delay of its own."""
        valid = Signal(name="valid")
        has_moved = self.since(valid & self.port[f"{channel}ready"])
        self.comb += valid.eq(is_wanted & ~harsh.delay(~self.asks | self.bus.ack) & ~has_moved)
        return valid

    def _drawn_for_access(self, harsh: Harshness) -> Signal:
        choice = Signal(name="choice")
        self.sync += If(~self.asks | self.bus.ack, choice.eq(harsh.draws()))
        return choice


class AhbLiteBridge(Bridge):
    """A write ends with its address phase, so the next access overlaps its data phase."""

    def connect(self) -> Connection:
        port, bus = self.port, self.bus
        ready, addresses = Signal(name="hready"), Signal(name="addresses")
        word, is_elsewhere = Signal(len(bus.dat_w), name="word"), Signal(name="is_elsewhere")
        self.is_pending = Signal(name="is_pending")
        self.submodules.reader = reads = Reads(self, ready, port["hrdata"])
        elsewhere = self.stray_bit(1) & ~addresses if self.harsh and "hsel" in port else 0
        # Another slave's wait states hold up our address phase.
        others_wait = is_elsewhere & self.harsh.draws() if self.harsh and "hready" in port else 0
        self.comb += [
            ready.eq(Mux(others_wait, 0, port.get("hreadyout", 1))),
            addresses.eq(self.writes | reads.requests),
            reads.is_answered.eq(ready & (reads.due != 0)),
        ]
        self.sync += [
            If(
                ready,
                word.eq(self.word(self.writes)),
                is_elsewhere.eq(elsewhere),
                self.is_pending.eq(self.writes),
            ),
            If(self.rst, is_elsewhere.eq(0), self.is_pending.eq(0)),
        ]
        roles = {
            "hsel": addresses | self.stray_bit(2) & ~self.noise[1] if self.harsh else addresses,
            "haddr": self.address(addresses, reads.address),
            "htrans": Mux(addresses | elsewhere, _NONSEQ, 0),
            "hwrite": self.writing & ~reads.requests,
            "hwdata": word,
            "hready": ready,
            "hsize": len(bus.sel).bit_length() - 1,
            "hburst": 0,
            "hprot": _PRIVILEGED_DATA,
            "hmastlock": 0,
        }
        return roles, reads.word, Mux(bus.we, ready, reads.is_done)


class ObiBridge(Bridge):
    """A write ends with its grant, so the next access need not wait for its response."""

    def connect(self) -> Connection:
        port, bus = self.port, self.bus
        unanswered = Signal(max=_MOST_UNANSWERED + 1, name="unanswered")
        requests, granted, answered = (
            Signal(name=name) for name in ("requests", "granted", "answered")
        )
        has_room, self.is_pending = unanswered != _MOST_UNANSWERED, unanswered != 0
        self.submodules.reader = reads = Reads(self, port["gnt"], port["rdata"], has_room)
        ready = self.takes_response(1, port["rvalid"]) if "rready" in port else 1
        self.comb += [
            requests.eq(self.writes & has_room | reads.requests),
            granted.eq(requests & port["gnt"]),
            answered.eq(port["rvalid"] & ready & self.is_pending),
            # The responses to earlier writes come first.
            reads.is_answered.eq(answered & (unanswered == reads.due)),
        ]
        self.sync += unanswered.eq(Mux(self.rst, 0, unanswered + granted - answered))
        roles = {
            "req": requests,
            "addr": self.address(requests, reads.address),
            "we": self.writing & ~reads.requests,
            "be": bus.sel,
            "rready": ready,
        }
        return roles, reads.word, Mux(bus.we, granted, reads.is_done)
