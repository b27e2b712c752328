"""Reads xlsx, docx, pptx and PDF files for the checkers, whichever program wrote them."""

import json
import posixpath
import subprocess
import tempfile
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile, is_zipfile

from openpyxl import Workbook, load_workbook
from openpyxl.utils.cell import range_to_tuple
from openpyxl.worksheet.worksheet import Worksheet

File = str | Path
WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"


def squeeze(text: object) -> str:
    return " ".join(str(text).split())


def assert_same(content: object, digest: str, fault: str) -> None:
    """A checker sees only what the run left, so it knows an input by a digest. A failure shows the new one."""
    found = sha256(json.dumps(content, default=str).encode()).hexdigest()[:8]
    assert found == digest, f"{fault} (digest {found})"


def _package(file: File) -> File:
    assert Path(file).is_file(), f"there is no {file}"
    assert is_zipfile(file), f"{file} is not in the format that its name says"
    return file


def _part(file: File, name: str) -> Element:
    with ZipFile(_package(file)) as package:
        return fromstring(package.read(name))


def _links(file: File, part: str, kind: str) -> dict[str, str]:
    """The parts of one kind that `part` refers to, by id."""
    folder, name = posixpath.split(part)
    try:
        links = _part(file, f"{folder}/_rels/{name}.rels")
    except KeyError:
        return {}
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
        for link in links
        if link.attrib["Type"].endswith(f"/{kind}")
    }


def _attribute(parent: Element | None, path: str, name: str) -> str | None:
    found = None if parent is None else parent.find(path)
    return None if found is None else found.get(name)


def _text(element: Element | None) -> str:
    nodes = [] if element is None else [(node.tag.rpartition("}")[2], node.text) for node in element.iter()]
    return squeeze("".join(text or "" if tag == "t" else " " * (tag in ("p", "br", "tab")) for tag, text in nodes))


def workbook(file: File) -> Workbook:
    """The workbook with its formulas."""
    return load_workbook(_package(file))


def calculated(file: File, changes: dict[str, Any] | None = None) -> Workbook:
    """The workbook's values, worked out afresh after `changes` such as {"Sales!B2": 7}. Takes a few seconds.

    Changing an input shows whether a result is a live formula, however that is written.
    """
    book = workbook(file)
    for place, value in (changes or {}).items():
        sheet, cell = place.split("!")
        book[sheet][cell] = value
    with tempfile.TemporaryDirectory() as folder:
        book.save(f"{folder}/book.xlsx")
        convert = ["soffice", "--headless", "--convert-to", "xlsx", "--outdir", "out", "book.xlsx"]
        subprocess.run(convert, cwd=folder, check=True, capture_output=True)
        return load_workbook(f"{folder}/out/book.xlsx", data_only=True)


def rows(sheet: Worksheet, area: str | None = None) -> list[tuple[Any, ...]]:
    """The values in an area such as A1:C9, or else in every row that is not empty."""
    if area:
        return [tuple(cell.value for cell in row) for row in sheet[area]]
    return [row for row in sheet.values if any(value is not None for value in row)]


def near(value: object, wanted: float) -> bool:
    return isinstance(value, int | float) and abs(value - wanted) < 0.005


@dataclass
class Chart:
    sheet: str
    kinds: set[str]
    """Such as line, bar, pie or pie3D."""
    title: str
    series: list[dict[str, str]]
    """For each, the references to its name (tx), categories (cat) and values (val)."""


def charts(file: File) -> list[Chart]:
    sheets = _links(file, "xl/workbook.xml", "worksheet")
    return [
        _chart(sheet.attrib["name"], _part(file, chart))
        for sheet in _part(file, "xl/workbook.xml").iterfind(".//{*}sheet")
        if sheet.get(LINK) in sheets
        for drawing in _links(file, sheets[sheet.attrib[LINK]], "drawing").values()
        for chart in _links(file, drawing, "chart").values()
    ]


def _chart(sheet: str, root: Element) -> Chart:
    plots = [plot for plot in root.iterfind(".//{*}plotArea/*") if plot.tag.endswith("Chart")]
    series = [
        {role: one.findtext(f"{{*}}{role}//{{*}}f", "") for role in ("tx", "cat", "val")}
        for one in root.iterfind(".//{*}ser")
    ]
    kinds = {plot.tag.rpartition("}")[2].removesuffix("Chart") for plot in plots}
    return Chart(sheet, kinds, _text(root.find("{*}chart/{*}title")), series)


def referred(book: Workbook, reference: str) -> list[Any]:
    """The values that a chart's reference, such as Sales!$B$2:$B$9, stands for."""
    if "!" not in reference:
        return []
    sheet, (left, top, right, bottom) = range_to_tuple(reference)
    return [value for row in book[sheet].iter_rows(top, bottom, left, right, values_only=True) for value in row]


@dataclass
class Paragraph:
    text: str
    style: str
    """In lower case, such as heading 1."""


Table = list[list[str]]


def blocks(file: File) -> list[Paragraph | Table]:
    """A docx file's paragraphs and tables in order, without the empty paragraphs."""
    styles = _part(file, "word/styles.xml").iterfind("{*}style")
    names = {style.get(f"{WORD}styleId"): _attribute(style, "{*}name", f"{WORD}val") for style in styles}
    found: list[Paragraph | Table] = []
    for block in _part(file, "word/document.xml").iterfind("{*}body/*"):
        if block.tag == f"{WORD}tbl":
            found.append([[_text(cell) for cell in row.iterfind("{*}tc")] for row in block.iterfind("{*}tr")])
        elif text := _text(block):
            style = names.get(_attribute(block, "{*}pPr/{*}pStyle", f"{WORD}val")) or "normal"
            found.append(Paragraph(text, style.lower()))
    return found


def paragraphs(file: File) -> list[Paragraph]:
    return [block for block in blocks(file) if isinstance(block, Paragraph)]


def docx_text(file: File) -> str:
    return _text(_part(file, "word/document.xml"))


@dataclass
class Slide:
    title: str
    """What its title placeholder holds."""
    lines: list[str]
    """Every other paragraph, but for the footer, date and number."""
    hidden: bool = False


def slides(file: File) -> list[Slide]:
    parts = _links(file, "ppt/presentation.xml", "slide")
    order = _part(file, "ppt/presentation.xml").iterfind("{*}sldIdLst/{*}sldId")
    return [_slide(_part(file, parts[entry.attrib[LINK]])) for entry in order]


def _slide(root: Element) -> Slide:
    slide = Slide("", [], root.get("show") in ("0", "false"))
    for shape in root.iterfind(".//{*}sp"):
        role = _attribute(shape, ".//{*}ph", "type")
        if role in ("title", "ctrTitle"):
            slide.title = _text(shape)
        elif role not in ("ftr", "dt", "sldNum"):
            slide.lines += filter(None, map(_text, shape.iterfind(".//{*}p")))
    return slide


def pdf_text(file: File) -> str:
    assert Path(file).is_file(), f"there is no {file}"
    read = subprocess.run(["pdftotext", "-layout", file, "-"], capture_output=True, text=True, check=False)
    assert read.returncode == 0, f"{file} is not a PDF"
    return squeeze(read.stdout)
