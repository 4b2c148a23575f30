"""Ascon: the standard (NIST SP 800-232), and version 1.2 from the competition."""

from crypto_fpga.algorithms.ascon.ascon import (
    AsconCxof,
    AsconHash,
    AsconHashV12,
    AsconXof,
    AsconXofV12,
)

ALGORITHMS = (AsconHash(), AsconXof(), AsconCxof(), AsconHashV12(), AsconXofV12())
