"""Latency and throughput of several cores: `from host.studies import Plan, study`."""

from host.results.lengths import parse_lengths
from host.studies.findings import Findings
from host.studies.plan import DEFAULT_LENGTHS, DEFAULT_PACKETS, Plan, packet_plan, parse_links
from host.studies.profile import Profile
from host.studies.sweep import study
from host.studies.traffic import IMIX, Mix, Traffic

__all__ = [
    "DEFAULT_LENGTHS",
    "DEFAULT_PACKETS",
    "IMIX",
    "Findings",
    "Mix",
    "Plan",
    "Profile",
    "Traffic",
    "packet_plan",
    "parse_lengths",
    "parse_links",
    "study",
]
