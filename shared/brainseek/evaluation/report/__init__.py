"""An evaluation as JSON, and as one HTML page that needs no script and no other file."""

from brainseek.evaluation.report.contents import Report
from brainseek.evaluation.report.page import render_page

__all__ = ["Report", "render_page"]
