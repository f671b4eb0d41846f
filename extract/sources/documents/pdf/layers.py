"""Hiding the annotations that are on a layer which is turned off. pdfium minds layers only in a page's own content."""

import logging
from functools import cached_property
from io import BytesIO
from typing import Any

from pypdfium2 import raw


class Layers:
    """The layers of one file, which are looked up only once an annotation names one."""

    def __init__(self, pdf: Any) -> None:
        self._pdf = pdf

    def hide_annotations(self, page: Any, number: int) -> None:
        """Flag those of a page's annotations as hidden that a viewer does not show, in memory."""
        for place in range(raw.FPDFPage_GetAnnotCount(page)):
            if annotation := raw.FPDFPage_GetAnnot(page, place):
                if raw.FPDFAnnot_HasKey(annotation, b"OC") and not self._shows(number, place):
                    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)
                raw.FPDFPage_CloseAnnot(annotation)

    @cached_property
    def _file(self) -> Any:
        # The import is here since few files need it.
        from pypdf import PdfReader

        # It would print a line for each flaw that it passes over.
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        # pdfium's copy is mended and decrypted, so whatever it opens can be looked into.
        self._pdf.save(copy := BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
        return PdfReader(copy)

    def _shows(self, number: int, place: int) -> bool:
        try:
            return self._is_on(self._file.pages[number]["/Annots"][place].get_object()["/OC"])
        except Exception:
            # A viewer shows an annotation whose layer it cannot make out, and a damaged file raises any error.
            return True

    def _is_on(self, given: Any) -> bool:
        """Return whether a layer is on, or whether a rule or an expression about several holds."""
        layer = given.get_object()
        if isinstance(layer, list):
            states = list(map(self._is_on, layer[1:]))
            return {"/And": all(states), "/Or": any(states), "/Not": not any(states)}[layer[0]]
        if "/VE" in layer:
            return self._is_on(layer["/VE"])
        if "/OCGs" in layer:
            states = list(map(self._is_on, members if isinstance(members := layer["/OCGs"], list) else [members]))
            rules = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
            return rules.get(layer.get("/P"), any(states) or not states)
        if (state := _at(layer, "/Usage", "/View", "/ViewState")) is not None:
            return bool(state != "/OFF")
        settings = _at(self._file.root_object, "/OCProperties", "/D")
        if layer.indirect_reference in (_at(settings, "/OFF") or ()):
            return False
        return _at(settings, "/BaseState") != "/OFF" or layer.indirect_reference in (_at(settings, "/ON") or ())


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        if value is None or key not in value:
            return None
        value = value[key]
    return value
