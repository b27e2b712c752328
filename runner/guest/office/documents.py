"""Whole documents: reading, saving and whether they are saved."""

from pathlib import Path
from typing import Any

from runner.guest.office.bridge import kind_of, properties
from runner.guest.office.prose import prose_text
from runner.guest.office.sheet_text import range_text, workbook_text
from runner.wire.channel import Failure

FORMATS = {
    "calc": {
        ".xlsx": "Calc MS Excel 2007 XML",
        ".ods": "calc8",
        ".xls": "MS Excel 97",
        ".csv": "Text - txt - csv (StarCalc)",
        ".html": "HTML (StarCalc)",
        ".pdf": "calc_pdf_Export",
    },
    "writer": {
        ".docx": "MS Word 2007 XML",
        ".odt": "writer8",
        ".doc": "MS Word 97",
        ".rtf": "Rich Text Format",
        ".txt": "Text (encoded)",
        ".html": "HTML (StarWriter)",
        ".pdf": "writer_pdf_Export",
    },
    "impress": {
        ".pptx": "Impress MS PowerPoint 2007 XML",
        ".odp": "impress8",
        ".ppt": "MS PowerPoint 97",
        ".pdf": "impress_pdf_Export",
    },
}
_OPTIONS = {".csv": "44,34,76", ".txt": "UTF8"}
"""Comma, double quote and UTF-8."""


def document_text(document: Any, reference: str | None = None, most_rows: int | None = None) -> str:
    kind = kind_of(document)
    if kind == "calc":
        return range_text(document, reference) if reference else workbook_text(document, most_rows)
    if reference or kind is None:
        raise Failure("`range` needs a spreadsheet." if reference else "This kind of document cannot be read.")
    return prose_text(document, kind)


def save_as(document: Any, path: Path) -> str:
    kind, suffix = kind_of(document) or "", path.suffix.lower()
    if suffix not in FORMATS[kind]:
        raise Failure(f"{kind.title()} saves as {', '.join(FORMATS[kind])}; end the name with one of these.")
    replaces = path.exists() and document.getURL() != path.as_uri()
    path.parent.mkdir(parents=True, exist_ok=True)
    how = properties(FilterName=FORMATS[kind][suffix], FilterOptions=_OPTIONS.get(suffix, ""), Overwrite=True)
    if suffix == ".pdf":
        document.storeToURL(path.as_uri(), how)
    else:
        document.storeAsURL(path.as_uri(), how)
    report = f"Saved {path} ({path.stat().st_size:,} bytes){', replacing the file that was there' if replaces else ''}."
    return report + (" CSV holds only the values of the front sheet." if suffix == ".csv" else "")


def unsaved(desktop: Any, hidden: list[str]) -> list[str]:
    shown = (each for each in desktop.getComponents() if kind_of(each) not in (None, *hidden))
    return [each.getTitle() for each in shown if each.isModified()]


def takes_keys(desktop: Any, title: str) -> bool:
    """A new window shows well before it stops dropping keys."""
    frame = desktop.getCurrentFrame()
    return bool(frame and frame.isActive() and frame.getController() and frame.Title == title)
