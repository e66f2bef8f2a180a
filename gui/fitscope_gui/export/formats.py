"""The exports that must be painted. None touches a widget, so they all run off the GUI thread."""

import base64
import io
from dataclasses import replace

from PIL import Image
from PySide6.QtCore import QBuffer, QEventLoop, QMarginsF, QPointF, QRectF, QSize, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QPageLayout,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QTextCursor,
    QTextDocument,
    QTextFormat,
)
from PySide6.QtSvg import QSvgGenerator

from fitscope.errors import InputError
from fitscope.export import report
from fitscope.export.film import film_of
from fitscope.export.picture import Picture, picture_of
from fitscope.export.subject import Subject
from fitscope.progress import Progress
from fitscope.project.figure_style import FigureStyle, LegendPlace
from fitscope_gui.export.sheet import UNITS_PER_INCH, Sheet, size_of

MAX_PIXELS = 100_000_000
_VECTOR_DPI = 960
_REPORT_MARGIN_MM = 20
_GIF_WIDTH = 800
_GIF_MS, _LAST_FRAME_MS = 5_000, 2_500


def pixel_size(style: FigureStyle, dpi: float) -> QSize:
    return (size_of(style) * (dpi / UNITS_PER_INCH)).toSize()


def image_of(picture: Picture, style: FigureStyle, dpi: float) -> QImage:
    size = pixel_size(style, dpi)
    if size.width() * size.height() > MAX_PIXELS:
        raise InputError(f"The limit for an image is {MAX_PIXELS:,} pixels. Lower its size or resolution.")
    image = QImage(size, QImage.Format.Format_RGB32)
    image.fill("white")
    _paint(image, picture, style, dpi)
    image.setDotsPerMeterX(round(dpi / 0.0254))
    image.setDotsPerMeterY(round(dpi / 0.0254))
    return image


def as_image(subject: Subject) -> QImage:
    return image_of(picture_of(subject), subject.document.figure, subject.document.figure.dpi)


def as_png(subject: Subject) -> bytes:
    # Pillow lets go of the GIL while it compresses.
    image, content, dpi = as_image(subject), io.BytesIO(), subject.document.figure.dpi
    _for_pillow(image).save(content, "PNG", dpi=(dpi, dpi))
    return content.getvalue()


def as_svg(subject: Subject) -> bytes:
    style, generator = subject.document.figure, QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
    buffer = _buffer()
    generator.setOutputDevice(buffer)
    generator.setResolution(254)  # whole pixels then give the size in millimetres exactly
    generator.setSize(pixel_size(style, 254))
    generator.setViewBox(QRectF(QPointF(), size_of(style)))
    generator.setTitle("Figure")
    generator.setDescription("Made with Fitscope")
    _paint(generator, picture_of(subject), style, UNITS_PER_INCH)
    return _content(buffer)


def as_pdf(subject: Subject) -> bytes:
    style = subject.document.figure
    page = QPageSize(
        QSizeF(style.width, style.height), QPageSize.Unit.Millimeter, "", QPageSize.SizeMatchPolicy.ExactMatch
    )
    buffer = _buffer()
    _paint(_pdf_writer(buffer, page, 0), picture_of(subject), style, _VECTOR_DPI)
    return _content(buffer)


def as_gif(subject: Subject) -> bytes:
    style = subject.document.figure
    if style.legend is LegendPlace.AUTO:  # one that followed the curve would jump about
        style = replace(
            style, legend=LegendPlace.TOP_RIGHT if subject.document.fits[1:] else LegendPlace.NONE
        )
    dpi = _GIF_WIDTH * 25.4 / max(style.width, style.height)
    frames = [_for_pillow(image_of(picture, style, dpi)) for picture in film_of(subject)]
    # One palette for all frames, so that nothing flickers. Pillow holds the GIL while it chooses the colours.
    sample = frames[-1].resize(
        (frames[-1].width // 2 + 1, frames[-1].height // 2 + 1), Image.Resampling.NEAREST
    )
    palette = sample.quantize(255)
    palette.putpalette([255 if level > 248 else level for level in palette.getpalette() or []])  # pure white
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [min(500, _GIF_MS // len(frames))] * len(rest) + [_LAST_FRAME_MS]
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return content.getvalue()


def report_html(subject: Subject) -> str:
    source = "data:image/svg+xml;base64," + base64.b64encode(as_svg(subject)).decode()
    return report.as_html(subject, f'<p><img alt="The data and the fitted curve" src="{source}"></p>')


def report_pdf(subject: Subject) -> bytes:
    picture, style, buffer = picture_of(subject), subject.document.figure, _buffer()
    writer = _pdf_writer(buffer, QPageSize(QPageSize.PageSizeId.A4), _REPORT_MARGIN_MM)
    writer.setResolution(UNITS_PER_INCH)
    page = QSizeF(writer.width(), writer.height())
    size = size_of(style).scaled(page.width(), 0.4 * page.height(), Qt.AspectRatioMode.KeepAspectRatio)
    # The text leaves a blank, into which the figure is painted as vectors.
    blank = f'<p><img src="blank" width="1" height="{size.height():.0f}"></p>'
    text = _typeset(report.as_html(subject, blank, for_browser=False), writer, page, subject.progress)
    top = text.documentLayout().blockBoundingRect(text.find("\ufffc").block()).top()
    with QPainter(writer) as painter:
        for number in range(text.pageCount()):
            subject.progress(number / text.pageCount())
            if number:
                writer.newPage()
            painter.resetTransform()
            painter.translate(0, -number * page.height())
            text.drawContents(painter, QRectF(QPointF(0, number * page.height()), page))
            if top // page.height() == number:
                painter.translate((page.width() - size.width()) / 2, top)
                painter.scale(*[size.width() / size_of(style).width()] * 2)
                Sheet(painter, style).paint(picture)
    return _content(buffer)


def _typeset(markup: str, writer: QPdfWriter, page: QSizeF, progress: Progress) -> QTextDocument:
    """Laid out in pages, with each table that fits on one kept whole, under its heading."""
    QEventLoop()  # gives this thread an event dispatcher, without which the layout's timers print warnings
    text = QTextDocument(documentMargin=0, useDesignMetrics=True)
    blank = QImage(1, 1, QImage.Format.Format_ARGB32)
    blank.fill(Qt.GlobalColor.transparent)
    text.addResource(QTextDocument.ResourceType.ImageResource, QUrl("blank"), blank)
    layout = text.documentLayout()
    layout.setPaintDevice(writer)
    progress(0.0)  # each call below holds the GIL, and between them the window gets its turn
    text.setHtml(markup)
    progress(0.0)
    text.setPageSize(page)
    for table in text.rootFrame().childFrames()[1:]:
        progress(0.0)
        heading, area = text.findBlock(table.firstPosition() - 1), layout.frameBoundingRect(table)
        is_split = layout.blockBoundingRect(heading).top() // page.height() < area.bottom() // page.height()
        if is_split and area.height() < page.height() / 2:
            form = heading.blockFormat()
            form.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(heading).setBlockFormat(form)
    return text


def _paint(device: QPaintDevice, picture: Picture, style: FigureStyle, dpi: float) -> None:
    with QPainter(device) as painter:
        painter.scale(dpi / UNITS_PER_INCH, dpi / UNITS_PER_INCH)
        Sheet(painter, style).paint(picture)


def _pdf_writer(buffer: QBuffer, page: QPageSize, margin: float) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setCreator("Fitscope")
    writer.setResolution(_VECTOR_DPI)
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF(margin, margin, margin, margin), QPageLayout.Unit.Millimeter)
    return writer


def _for_pillow(image: QImage) -> Image.Image:
    plain = image.convertToFormat(QImage.Format.Format_RGB888)
    size = plain.width(), plain.height()
    return Image.frombytes("RGB", size, bytes(plain.constBits()), "raw", "RGB", plain.bytesPerLine())


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _content(buffer: QBuffer) -> bytes:
    return bytes(buffer.data().data())
