"""Taking values out of JSON that may hold anything."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from host.verify.vectors import Malformed


@dataclass(frozen=True)
class JsonObject:
    """A JSON object, and its `place` for errors. Names ignore case."""

    fields: dict[str, Any]
    place: str

    @staticmethod
    def of(value: Any, place: str) -> "JsonObject":
        if not isinstance(value, dict):
            raise Malformed(place, "expected an object in braces")
        return JsonObject({name.lower(): each for name, each in value.items()}, place)

    def __contains__(self, name: str) -> bool:
        return self.fields.get(name.lower()) is not None

    def over(self, *others: "JsonObject") -> "JsonObject":
        """This entry, with whatever else the others have."""
        merged: dict[str, Any] = {}
        for other in (*others, self):
            merged |= other.fields
        return JsonObject(merged, self.place)

    def text(self, name: str, default: str | None = None) -> str:
        value: str = self._value(name, default, str, "text in quotes")
        return value

    def number(self, name: str, default: int | None = None) -> int:
        """Some tools write 8 as 8.0, or as "8"."""
        value = self.fields[name.lower()] if name in self else default
        if not (whole := re.fullmatch(r"([0-9]{1,19})(\.0)?", str(value))):
            raise self._misfit(name, value, "a whole number")
        return int(whole[1])

    def hex(self, name: str) -> bytes:
        try:
            return bytes.fromhex(self.text(name).strip().lower().removeprefix("0x"))
        except ValueError:
            raise self.error(f"`{name}` must be an even number of hex digits") from None

    def digest(self, name: str) -> bytes:
        if not (digest := self.hex(name)):
            raise self.error(f"`{name}` is empty")
        return digest

    def flag(self, name: str, default: bool = False) -> bool:
        value: bool = self._value(name, default, bool, "true or false")
        return value

    def tests(self, within: str = "") -> Iterator[tuple[int, "JsonObject"]]:
        """Each test of its `testGroups` by number, with whatever else its group has."""
        seen = set()
        for group in self.entries("testGroups"):
            for test in group.entries("tests"):
                number = test.number("tcId")
                test = replace(test, place=f"{within}test case {number}")
                if number in seen:
                    raise test.error("this `tcId` stands twice")
                seen.add(number)
                yield number, test.over(group)

    def entry(self, name: str) -> "JsonObject":
        return JsonObject.of(self._value(name, None, dict, "an object"), self.place)

    def entries(self, name: str) -> Iterator["JsonObject"]:
        return (JsonObject.of(each, self.place) for each in self._value(name, None, list, "a list"))

    def error(self, problem: str) -> Malformed:
        return Malformed(self.place, problem)

    def _value(self, name: str, default: object, kind: type, described: str) -> Any:
        value = self.fields[name.lower()] if name in self else default
        if type(value) is not kind:
            raise self._misfit(name, value, described)
        return value

    def _misfit(self, name: str, value: object, wanted: str) -> Malformed:
        if value is None:
            return self.error(f"`{name}` is missing")
        return self.error(f"`{name}` must be {wanted}")
