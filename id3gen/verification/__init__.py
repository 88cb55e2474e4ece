"""Runs generated files in real engines and compares their answers with the tree's."""

from .check import self_check, verify
from .probes import probe_rows
from .verdict import Disagreement, Verdict

__all__ = ["Disagreement", "Verdict", "probe_rows", "self_check", "verify"]
