"""`Word`: a fixed-width unsigned value, in which every algorithm is written once.

A word is either known (`value` is an integer) or symbolic. Operations on known words give known
words, which makes a description its own software model. Operations on symbolic words build a
graph, which `gateware/` turns into Migen and `model/compiled.py` into machine code.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import reduce
from types import FrameType
from typing import Any, Literal

ByteOrder = Literal["big", "little"]

# What the two-operand nodes mean, on integers and on Migen expressions alike.
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "xor": operator.xor,
    "and": operator.and_,
    "or": operator.or_,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "eq": operator.eq,
    "lt": operator.lt,
}


class Word:
    """`width` bits; bit 0 is the least significant. Arithmetic wraps around.

    Both operands of an operator have the same width; a plain integer takes that of the other.
    A symbolic word is the node `op(*operands)`, with the rest of its meaning in `detail`. Its
    `call` is the one that made it, after which its net in the Verilog is named.
    """

    __slots__ = ("value", "width", "op", "operands", "detail", "call")
    call: FrameType

    def __init__(self, value: int, width: int):
        self.value: int | None = value & ((1 << width) - 1)
        self.width = width
        self.op = "constant"
        self.operands: tuple[Word, ...] = ()
        self.detail: Any = None

    @staticmethod
    def input(source: Any, width: int) -> Word:
        """A symbolic word that stands for `source`, a back end's signal or variable."""
        return _node("input", width, (), source)

    def with_operands(self, operands: Sequence[Word]) -> Word:
        """The same operation on other words."""
        if not operands:
            return self
        word = _node(self.op, self.width, tuple(operands), self.detail)
        word.call = self.call
        return word

    def __int__(self) -> int:
        if self.value is None:
            raise TypeError("a symbolic Word has no value; use mux(), select() or lookup()")
        return self.value

    def __bool__(self) -> bool:
        raise TypeError("hardware cannot branch on a Word; use mux() or select()")

    def __repr__(self) -> str:
        return f"Word({self.op if self.value is None else hex(self.value)}, {self.width})"

    def __xor__(self, other: Word | int) -> Word:
        return _binary("xor", self, other, self.width)

    def __and__(self, other: Word | int) -> Word:
        return _binary("and", self, other, self.width)

    def __or__(self, other: Word | int) -> Word:
        return _binary("or", self, other, self.width)

    def __add__(self, other: Word | int) -> Word:
        return _binary("add", self, other, self.width)

    def __sub__(self, other: Word | int) -> Word:
        return _binary("sub", self, other, self.width)

    def __mul__(self, other: Word | int) -> Word:
        return _binary("mul", self, other, self.width)

    def __invert__(self) -> Word:
        if self.value is not None:
            return Word(~self.value, self.width)
        return self.operands[0] if self.op == "not" else _node("not", self.width, (self,))

    def equals(self, other: Word | int) -> Word:
        return _binary("eq", self, other, 1)

    def below(self, other: Word | int) -> Word:
        return _binary("lt", self, other, 1)

    def __lshift__(self, count: int) -> Word:
        return cat(self[: self.width - count], Word(0, count))

    def __rshift__(self, count: int) -> Word:
        return cat(Word(0, count), self[count:])

    def rotl(self, count: int) -> Word:
        count %= self.width
        if self.value is not None:
            return Word(self.value << count | self.value >> (self.width - count), self.width)
        return cat(self[: self.width - count], self[self.width - count :])

    def rotr(self, count: int) -> Word:
        return self.rotl(-count)

    def __getitem__(self, bits: int | slice) -> Word:
        """One bit, or `word[low:high]`: the bits from `low` up to, but without, `high`."""
        if isinstance(bits, int):
            low = range(self.width)[bits]
            return _slice(self, low, low + 1)
        low, high, _ = bits.indices(self.width)
        return _slice(self, low, high)

    def resize(self, width: int) -> Word:
        """Drop high bits, or extend with zeros."""
        return self[:width] if width <= self.width else cat(Word(0, width - self.width), self)

    def when(self, condition: Word) -> Word:
        """This word if the one-bit `condition` is set, else zero."""
        return mux(condition, self, Word(0, self.width))

    def split(self, width: int) -> list[Word]:
        """Pieces of `width` bits, the most significant first."""
        return [self[top - width : top] for top in range(self.width, 0, -width)]

    def swap_bytes(self) -> Word:
        return cat(*reversed(self.split(8)))

    def boundary(self, lut4_only: bool = False) -> Word:
        """The same value, at a point across which FPGA synthesis may not restructure the logic.

        With `lut4_only` it may where LUTs have six inputs, and so can take in the logic before it.
        """
        if self.value is not None or self.op == "boundary":
            return self
        return _node("boundary", self.width, (self,), lut4_only)

    def lookup(self, table: Sequence[int], width: int) -> Word:
        """`table[self]`, as `width` bits. An index past the end gives some other entry."""
        if self.value is not None:
            return Word(table[_fold_index(self.value, len(table))], width)
        index = self[: (len(table) - 1).bit_length()]
        if index.value is not None:
            return index.lookup(table, width)
        entries = tuple(table[_fold_index(i, len(table))] for i in range(1 << index.width))
        return _node("lookup", width, (index,), entries)


# For a description whose sums a core may want to build in its own way.
Adder = Callable[[Word, Word], Word]


def constants(values: Iterable[int], width: int) -> list[Word]:
    return [Word(value, width) for value in values]


def cat(*words: Word) -> Word:
    """Concatenate, the most significant first, as specifications write it."""
    parts: list[Word] = []
    for word in words:
        for part in word.operands if word.op == "cat" else (word,):
            if part.width:
                joined = _join(parts[-1], part) if parts else None
                if joined is None:
                    parts.append(part)
                else:
                    parts[-1] = joined
    if len(parts) == 1:
        return parts[0]
    return _node("cat", sum(part.width for part in parts), tuple(parts)) if parts else Word(0, 0)


def xor(*words: Word) -> Word:
    """The XOR of all the words, as a balanced tree."""
    half = len(words) // 2
    return xor(*words[:half]) ^ xor(*words[half:]) if half else words[0]


def any_of(bits: Iterable[Word]) -> Word:
    return reduce(operator.or_, bits, Word(0, 1))


def select(index: Word, options: Sequence[Word]) -> Word:
    """`options[index]`. An index past the end gives some other option."""
    if index.value is not None:
        return options[_fold_index(index.value, len(options))]
    first = options[0]
    if any(option.width != first.width for option in options):
        raise ValueError(f"options of unequal widths: {options}")
    if all(_same(option, first) for option in options):
        return first
    if len(options) > 2 and all(option.value is not None for option in options):
        return index.lookup([int(option) for option in options], first.width)
    bits = (len(options) - 1).bit_length()
    if bits > index.width:
        return select(index, options[: 1 << index.width])
    if bits == 1:
        if index[0].value is not None:
            return options[int(index[0])]
        return _node("mux", first.width, (index[0], options[1], first))
    half = 1 << (bits - 1)
    return mux(index[bits - 1], select(index, options[half:]), select(index, options[:half]))


def mux(condition: Word, if_set: Word, if_clear: Word) -> Word:
    if condition.width != 1:
        raise ValueError(f"a condition has one bit, not {condition.width}")
    return select(condition, (if_clear, if_set))


def unpack(block: Word, width: int, order: ByteOrder) -> list[Word]:
    """Read a byte string (first byte in the top bits) as words of `width` bits."""
    words = block.split(width)
    return words if order == "big" else [word.swap_bytes() for word in words]


def pack(words: Iterable[Word], order: ByteOrder) -> Word:
    """The reverse of `unpack`."""
    return cat(*(word if order == "big" else word.swap_bytes() for word in words))


def in_order(roots: Iterable[Word], done: Container[Word] = ()) -> Iterator[Word]:
    """Every word that `roots` depend on, operands first, without those in `done`."""
    seen: set[Word] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        word, expanded = stack.pop()
        if expanded:
            yield word
        elif word not in seen and word not in done:
            seen.add(word)
            stack.append((word, True))
            stack.extend((operand, False) for operand in reversed(word.operands))


def named_call(frame: FrameType) -> FrameType:
    """The nearest call, from `frame` up, that is not of this file, a lambda or a comprehension."""
    while frame.f_back and (frame.f_globals is globals() or frame.f_code.co_name[0] == "<"):
        frame = frame.f_back
    return frame


def _node(op: str, width: int, operands: tuple[Word, ...], detail: Any = None) -> Word:
    word = Word(0, width)
    word.value, word.op, word.operands, word.detail = None, op, operands, detail
    word.call = named_call(sys._getframe(1))
    return word


def _same(a: Word, b: Word) -> bool:
    return a is b or (a.value is not None and a.value == b.value)


def _fold_index(index: int, count: int) -> int:
    """Drop the top bits of an index until it fits: the choice that needs the least logic."""
    index &= (1 << (count - 1).bit_length()) - 1
    if index < count:
        return index
    half = 1 << ((count - 1).bit_length() - 1)
    return half + _fold_index(index - half, count - half)


def _binary(op: str, a: Word, b: Word | int, width: int) -> Word:
    if isinstance(b, int):
        b = Word(b, a.width)
    elif a.width != b.width:
        raise ValueError(f"{op} of a {a.width}-bit and a {b.width}-bit word")
    if a.value is not None and b.value is not None:
        return Word(OPERATORS[op](a.value, b.value), width)
    if op == "lt" and (b.value == 0 or a.value == (1 << a.width) - 1):
        return Word(0, 1)
    for known, other in ((b, a), (a, b)):
        if known.value == 0 and (op in ("xor", "or", "add") or (op == "sub" and known is b)):
            return other
        if known.value == 0 and op in ("and", "mul"):
            return known
        if known.value == (1 << width) - 1 and op in ("and", "or"):
            return other if op == "and" else known
    return _node(op, width, (a, b))


def _slice(word: Word, low: int, high: int) -> Word:
    if high <= low:
        return Word(0, 0)
    if word.value is not None:
        return Word(word.value >> low, high - low)
    if high - low == word.width:
        return word
    if word.op == "slice":
        return _slice(word.operands[0], word.detail + low, word.detail + high)
    if word.op != "cat":
        return _node("slice", high - low, (word,), low)
    # Looking through a concatenation keeps wide words, used only as wiring, out of the graph.
    parts, top = [], word.width
    for part in word.operands:
        bottom = top - part.width
        if bottom < high:
            parts.append(_slice(part, max(low - bottom, 0), min(high, top) - bottom))
            if bottom <= low:
                break
        top = bottom
    return cat(*parts)


def _join(high: Word, low: Word) -> Word | None:
    """Two neighbours in a concatenation as one word, where they are one."""
    if high.value is not None and low.value is not None:
        return Word(high.value << low.width | low.value, high.width + low.width)
    if high.op == low.op == "slice" and high.operands[0] is low.operands[0]:
        adjacent = high.detail == low.detail + low.width
        return _slice(low.operands[0], low.detail, high.detail + high.width) if adjacent else None
    return None
