"""What every synthesis target has in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

from boards.tools.run import ToolMissingError, ToolTimeoutError
from boards.tools.synthesis.job import SMALLEST, Clocking, Job, Limits, Outcome, Settings, Status
from crypto_fpga.gateware.verilog import Design
from protocol.errors import InputError, ToolError

MAX_CLOCK_MHZ = 100_000
MAX_SEED = 2**31 - 1


class NotTimedError(ToolError):
    """The flow cannot find a true Fmax for this design. Its area stands."""


class DidNotFitError(ToolError):
    """The design needs more of something than the part has."""


def require_timeable(
    clocking: Mapping[Clocking, str], timeable: Collection[Clocking], tool: str
) -> None:
    for kind, register in clocking.items():
        if kind not in timeable:
            raise NotTimedError(
                f"The design has {kind} (see {register}), which {tool} cannot time here, so there "
                "is no Fmax. Flip-flops on the one clock, with enables, can be timed."
            )


@dataclass(frozen=True, kw_only=True)
class SynthesisTarget(ABC):
    """A technology and the flow that leads to it.

    defaults : A setting that is `None` here does not apply, unless `optional` names it.
    wide_luts : Matches the parts whose LUTs have six inputs. A family alone has the part "".
    """

    name: str
    summary: str
    defaults: Settings = Settings()
    wide_luts: str | None = None

    # How far the flow goes, and so what its Fmax means.
    method: ClassVar[str]
    area_unit: ClassVar[str] = "LUT"
    optional: ClassVar[Collection[str]] = ()

    @property
    def device_names(self) -> Collection[str] | None:
        """What `Settings.device` may be, or `None` for any part number."""
        return None

    @property
    def strategy_names(self) -> Collection[str]:
        return ()

    def other_strategies(self, strategy: str | None) -> list[str]:
        """Those that a search may try in place of `strategy`."""
        return [name for name in self.strategy_names if name != strategy]

    def fitted(self, design: Design, settings: Settings) -> Design:
        """`design` as this target should get it."""
        is_wide = self.wide_luts and re.match(self.wide_luts, settings.device or "", re.IGNORECASE)
        return design.for_wide_luts() if is_wide else design

    def method_with(self, settings: Settings) -> str:
        """What a result calls its `method`."""
        return self.method

    @abstractmethod
    def stages(self, job: Job, limits: Limits) -> Iterator[Outcome]:
        """Run the flow. After each stage, yield all that is known so far."""

    def run(self, job: Job, limits: Limits | None = None) -> Outcome:
        """The outcome of a job. A flow that stops early keeps the figures that it reached."""
        job = replace(job, settings=self.complete(job.settings))
        known = Outcome(settings=job.settings)
        try:
            for known in self.stages(job, limits or Limits()):  # noqa: B007 (the last one counts)
                pass
        except ToolMissingError as error:
            return replace(known, status=Status.TOOL_MISSING, reason=str(error))
        except NotTimedError as error:
            return replace(known, status=Status.NOT_TIMED, reason=str(error))
        except DidNotFitError as error:
            return replace(known, status=Status.DID_NOT_FIT, reason=str(error))
        except ToolTimeoutError as error:
            if known.netlist_check or known.area is not None:
                return replace(known, status=Status.DID_NOT_ROUTE, reason=str(error))
            hint = " The strategy `quick` may help." if "quick" in self.strategy_names else ""
            return replace(known, status=Status.DID_NOT_MAP, reason=f"{error}{hint}")
        except ToolError as error:
            return replace(known, status=Status.FAILED, reason=str(error))
        return known

    def complete(self, settings: Settings) -> Settings:
        """`settings`, checked, with this target's defaults filled in."""
        given = {name: value for name, value in vars(settings).items() if value is not None}
        for name in given:
            if getattr(self.defaults, name) is None and name not in self.optional:
                raise InputError(f"The target {self.name} has no {name.split('_')[0]} to choose.")
        if settings.clock_mhz is not None and not 0.01 <= settings.clock_mhz <= MAX_CLOCK_MHZ:
            raise InputError(f"The clock must be from 0.01 to {MAX_CLOCK_MHZ} MHz.")
        if settings.seed is not None and not 1 <= settings.seed <= MAX_SEED:
            raise InputError(f"The seed must be from 1 to {MAX_SEED}.")
        if settings.strategy is not None:
            given["strategy"] = self._choose("strategy", settings.strategy, self.strategy_names)
        if settings.device is not None and self.device_names is not None:
            given["device"] = self._choose(
                "device", settings.device, [*self.device_names, SMALLEST]
            )
        return replace(self.defaults, **given)

    def _choose(self, what: str, name: str, names: Collection[str]) -> str:
        for each in names:
            if each.lower() == name.strip().lower():
                return each
        raise InputError(f"{self.name} has no {what} {name!r}. It has: {', '.join(names)}.")
