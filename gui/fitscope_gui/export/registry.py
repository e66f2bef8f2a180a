"""Every export that the window offers: those that it paints, and all of the engine's."""

from dataclasses import replace

from fitscope.export import registry
from fitscope.export.registry import Export
from fitscope_gui.export import formats

FIGURE = "Figure"

_PAINTED = (
    Export("figure-png", FIGURE, "PNG", ".png", formats.as_png),
    Export("figure-svg", FIGURE, "SVG", ".svg", formats.as_svg),
    Export("figure-pdf", FIGURE, "PDF", ".pdf", formats.as_pdf),
    replace(registry.EXPORTS["report"], make=formats.report_html),
    Export("report-pdf", "Report", "as PDF", ".pdf", formats.report_pdf),
    Export("animation", "", "Animation of the Run", ".gif", formats.as_gif),
)
EXPORTS = registry.EXPORTS | {each.kind: each for each in _PAINTED}
