"""Word files from the XML of their bodies, for what python-docx cannot write."""

import zipfile
from io import BytesIO

from extract.sources.documents import word
from extract.sources.reading import ReadOptions

_OFFICE = "http://schemas.openxmlformats.org"
_LINKS = f"{_OFFICE}/officeDocument/2006/relationships"
NAMESPACES = {
    "w": f"{_OFFICE}/wordprocessingml/2006/main",
    "r": _LINKS,
    "m": f"{_OFFICE}/officeDocument/2006/math",
    "mc": f"{_OFFICE}/markup-compatibility/2006",
    "a": f"{_OFFICE}/drawingml/2006/main",
    "c": f"{_OFFICE}/drawingml/2006/chart",
    "dgm": f"{_OFFICE}/drawingml/2006/diagram",
    "pic": f"{_OFFICE}/drawingml/2006/picture",
    "wp": f"{_OFFICE}/drawingml/2006/wordprocessingDrawing",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "wps": "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "v": "urn:schemas-microsoft-com:vml",
    "o": "urn:schemas-microsoft-com:office:office",
}
_ROOTS = {
    "header": "w:hdr",
    "footer": "w:ftr",
    "theme": "a:theme",
    "chart": "c:chartSpace",
    "diagramData": "dgm:dataModel",
}


def package(body, *, background="", files=(), addresses=(), **parts):
    """`parts` has the inner XML of other parts by their kind, and `files` bytes by name. Each key is its link's id."""
    files = dict(files)
    links = [(kind, kind, f"{kind}.xml", "Internal") for kind in parts]
    links += [(name, "image", name, "Internal") for name in files]
    links += [(id, "hyperlink", address, "External") for id, address in dict(addresses).items()]
    members = {f"word/{kind}.xml": _xml(_ROOTS.get(kind, f"w:{kind}"), inner) for kind, inner in parts.items()}
    members |= {
        f"word/_rels/{kind}.xml.rels": _links(links) for kind in ("document", "header") if kind in (*parts, "document")
    }
    members |= {f"word/{name}": content for name, content in files.items()}
    members["word/document.xml"] = _xml("w:document", f"{background}<w:body>{body}</w:body>")
    members["_rels/.rels"] = _links([("main", "officeDocument", "word/document.xml", "Internal")])
    members["[Content_Types].xml"] = (
        f'<Types xmlns="{_OFFICE}/package/2006/content-types">'
        '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Override PartName="/word/document.xml" '
        'ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>'
    )
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def opened(body, options=None, **parts):
    return word.read(package(body, **parts), options or ReadOptions())


def shown(body, **parts):
    """The text of such a file without its blank lines. All of it has to be read."""
    document = opened(body, **parts)
    assert not document.unread
    return document.body.text.replace("\n\n", "\n")


def val(**properties):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in properties.items())


def run(text, properties=""):
    """`text` may also be the XML of what the run holds."""
    inner = text if str(text).startswith("<") else f'<w:t xml:space="preserve">{text}</w:t>'
    return f"<w:r><w:rPr>{properties}</w:rPr>{inner}</w:r>"


def paragraph(*runs, own=""):
    inner = "".join(one if str(one).startswith("<") else run(one) for one in runs)
    return f"<w:p><w:pPr>{own}</w:pPr>{inner}</w:p>"


def cell(content, own=""):
    return f"<w:tc><w:tcPr>{own}</w:tcPr>{content if str(content).startswith('<') else paragraph(content)}</w:tc>"


def table(*rows, own=""):
    """A row is a list of cells or of what they hold, after any properties of its own."""
    cells = ("".join(one if str(one).startswith(("<w:tc>", "<w:trPr>")) else cell(one) for one in row) for row in rows)
    return f"<w:tbl><w:tblPr>{own}</w:tblPr>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def style(id, inner, kind="paragraph"):
    return f'<w:style w:type="{kind}" w:styleId="{id}">{val(name=id)}{inner}</w:style>'


def drawing(graphic, *, floats_at=None, size=(200, 100), about=""):
    """`floats_at` is what it is placed by, and how many points below that."""
    extent = f'<wp:extent cx="{size[0] * 12700}" cy="{size[1] * 12700}"/>'
    inner = f'<wp:docPr id="1" name="a" {about}/><a:graphic><a:graphicData>{graphic}</a:graphicData></a:graphic>'
    if floats_at is None:
        return run(f"<w:drawing><wp:inline>{extent}{inner}</wp:inline></w:drawing>")
    offset = f"<wp:posOffset>{floats_at[1] * 12700}</wp:posOffset>"
    position = f'<wp:positionV relativeFrom="{floats_at[0]}">{offset}</wp:positionV>'
    return run(f'<w:drawing><wp:anchor behindDoc="1">{position}{extent}<wp:wrapNone/>{inner}</wp:anchor></w:drawing>')


def shape(content="", fill=None):
    paint = f'<a:solidFill><a:srgbClr val="{fill}"/></a:solidFill>' if fill else "<a:noFill/>"
    return (
        f"<wps:wsp><wps:spPr>{paint}</wps:spPr><wps:txbx><w:txbxContent>{content}</w:txbxContent></wps:txbx></wps:wsp>"
    )


def picture(name, crop=""):
    return f'<pic:pic><pic:blipFill><a:blip r:embed="{name}"/><a:srcRect {crop}/></pic:blipFill><pic:spPr/></pic:pic>'


def _xml(root, inner):
    declared = " ".join(f'xmlns:{prefix}="{address}"' for prefix, address in NAMESPACES.items())
    return f"<{root} {declared}>{inner}</{root}>"


def _links(links):
    inner = "".join(
        f'<Relationship Id="{id}" Type="{_LINKS}/{kind}" Target="{target}" TargetMode="{mode}"/>'
        for id, kind, target, mode in links
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{inner}</Relationships>'
