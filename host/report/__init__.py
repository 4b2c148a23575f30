"""Tables and figures of results: `from host.report import Options, stored_report, save`."""

from host.report.content import Report, make_report, stored_report
from host.report.files import FORMATS, render, save
from host.results.kind import Options

__all__ = ["FORMATS", "Options", "Report", "make_report", "render", "save", "stored_report"]
