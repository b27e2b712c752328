import re

from documents import assert_same, docx_text, pdf_text

DETAILS = {
    "[Name]": "Cleo Example",
    "[Address]": "27 Specimen Lane, Sampleton",
    "[Unit]": "B-14",
    "[Start date]": "1 March 2027",
    "[Rent]": "135",
}


def plain(text):
    """Line breaks, and the form of the date and the rent, are left open."""
    return re.sub(r"[\s,]|\.00", "", text).replace("March12027", "1March2027")


def check(run):
    wanted = docx_text("template.docx")
    assert_same(wanted, "797231c7", "the template changed")
    letter = plain(pdf_text("letter.pdf"))
    for gap, detail in DETAILS.items():
        assert plain(detail) in letter, f"the letter does not have {detail} for {gap}"
        wanted = wanted.replace(gap, detail)
    assert letter == plain(wanted), "the letter's wording is not the template's"
