"""What has been added to a page: a form's values, stamps, notes and attached files."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pypdfium2
from pypdfium2 import raw

from extract.sources.documents.layout import Piece
from extract.sources.documents.pdf.characters import display_matrix, displayed
from extract.sources.documents.pdf.embedded import attachment_of
from extract.sources.documents.pdf.rendering import Area
from extract.sources.documents.pdf.ticks import TICKED, UNTICKED, line_in
from extract.sources.reading import Attachment

_NOT_SHOWN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
# A pop-up only repeats the note that it belongs to.
_WITHOUT_CONTENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)
_ICONS = (raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FILEATTACHMENT, raw.FPDF_ANNOT_SOUND)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_PASSWORD = 1 << 13


@dataclass
class Annotations:
    # Ticks and notes, which are in their places on the page.
    pieces: list[Piece] = field(default_factory=list)
    # A line for each field that is filled in, with its name.
    values: list[str] = field(default_factory=list)
    # Where something is stamped or drawn on the page.
    drawn: list[Area] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    # Whether any has been made a part of the page.
    is_on_the_page: bool = False


def take_in_annotations(page: Any, number: int) -> Annotations:
    """Make what a page's annotations draw a part of the page, in memory, and return what else they say."""
    found = Annotations()
    for annotation in _annotations(page):
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        is_drawn = False
        if kind not in _WITHOUT_CONTENT and (area := _place_if_shown(annotation, page)):
            if kind == raw.FPDF_ANNOT_WIDGET:
                is_drawn = _add_field(found, annotation, area, page.formenv)
            else:
                is_drawn = _add_remark(found, annotation, area, page.pdf)
        raw.FPDFAnnot_SetFlags(
            annotation, raw.FPDFAnnot_GetFlags(annotation) if is_drawn else raw.FPDF_ANNOT_FLAG_HIDDEN
        )
        found.is_on_the_page |= is_drawn
    if found.is_on_the_page:
        _flatten(page, number)
    return found


def _annotations(page: Any) -> Iterator[Any]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        if annotation := raw.FPDFPage_GetAnnot(page, number):
            yield annotation
            raw.FPDFPage_CloseAnnot(annotation)


def _place_if_shown(annotation: Any, page: Any) -> Area | None:
    if raw.FPDFAnnot_GetFlags(annotation) & _NOT_SHOWN:
        return None
    raw.FPDFAnnot_GetRect(annotation, box := raw.FS_RECTF())
    area = Area(*displayed(np.array([(box.left, box.right, box.bottom, box.top)]), display_matrix(page))[0].tolist())
    # A viewer lists a note wherever its icon is, and however small.
    is_an_icon = raw.FPDFAnnot_GetSubtype(annotation) in _ICONS
    return area if is_an_icon or area.shared(Area(0, 0, *page.get_size())) else None


def _add_remark(found: Annotations, annotation: Any, area: Area, document: Any) -> bool:
    """Add what an annotation says, and return whether it also draws something that has to be read."""
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    words = " ".join(_text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents").split())
    has_a_look = raw.FPDFAnnot_HasKey(annotation, b"AP")
    if kind == raw.FPDF_ANNOT_FILEATTACHMENT:
        if file := raw.FPDFAnnot_GetFileAttachment(annotation):
            found.files.append(attachment_of(pypdfium2.PdfAttachment(file, document)))
    elif kind == raw.FPDF_ANNOT_FREETEXT or (kind == raw.FPDF_ANNOT_STAMP and not has_a_look):
        # With no look of its own, a viewer draws its words, or the standard stamp of that name.
        if not has_a_look and (words := words or _text(raw.FPDFAnnot_GetStringValue, annotation, b"Name")):
            found.pieces.append(line_in(area, words))
        return bool(has_a_look)
    elif words:
        beside = area if kind in _ICONS else area._replace(left=area.right, right=area.right + 1)
        found.pieces.append(line_in(beside, f"[Note: {words}]"))
    if kind in (raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK):
        found.drawn.append(area)
    return kind not in _ICONS


def _add_field(found: Annotations, widget: Any, area: Area, form: Any) -> bool:
    """Add a field's value, and return whether it is also read as it is drawn."""
    if not form:
        return True
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    label = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget) or _text(
        raw.FPDFAnnot_GetFormFieldName, form, widget
    )
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        # A tick also stands beside its printed label, since a field's name is often only "Check Box3".
        state = TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
        found.pieces.append(line_in(area, state))
        if kind == raw.FPDF_FORMFIELD_CHECKBOX:
            found.values.append(f"{state} {label}")
        elif state == TICKED:
            found.values.append(f"{label}: {_text(raw.FPDFAnnot_GetFormFieldExportValue, form, widget) or value}")
        return False
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (option for option in options if raw.FPDFAnnot_IsOptionSelected(form, widget, option))
        value = ", ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, widget, option) for option in chosen) or value
    if value and not raw.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        found.values.append(f"{label}: {value}")
    if value and kind in _CHOICES:
        found.pieces.append(line_in(area, value))
    # A list also draws an arrow, or the options that are not chosen.
    return kind not in _CHOICES


def _flatten(page: Any, number: int) -> None:
    """Move what the annotations draw to the end of the page's own objects."""
    # Drawing makes a look for those that have none.
    page.render(1 / max(page.get_size()), may_draw_forms=False)
    # Flattening overlooks the boxes and the fonts that a page inherits, so the page that is already parsed is kept.
    page.set_mediabox(*(box := page.get_bbox()))
    page.set_cropbox(*box)
    if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) != raw.FLATTEN_SUCCESS:
        return
    flat = raw.FPDF_LoadPage(page.pdf, number)
    last = raw.FPDFPage_GetObject(flat, raw.FPDFPage_CountObjects(flat) - 1)
    if raw.FPDFPageObj_GetType(last) == raw.FPDF_PAGEOBJ_FORM and raw.FPDFPage_RemoveObject(flat, last):
        raw.FPDFPage_InsertObject(page, last)
    raw.FPDF_ClosePage(flat)


def _text(function: Any, *arguments: Any) -> str:
    """Call one of pdfium's functions that first tell a text's length, and then write it."""
    buffer = ctypes.create_string_buffer(length := function(*arguments, None, 0))
    function(*arguments, ctypes.cast(buffer, raw.FPDF_WIDESTRING), length)
    return "\n".join(buffer.raw[:-2].decode("utf-16-le", "replace").splitlines())
