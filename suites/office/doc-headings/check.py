from documents import assert_same, paragraphs

STYLES = {
    "Office handbook": "title",
    "1 Getting started": "heading 1",
    "1.1 Your badge": "heading 2",
    "1.2 Your laptop": "heading 2",
    "2 Working hours": "heading 1",
    "3 Time off": "heading 1",
    "3.1 Sick leave": "heading 2",
}


def check(run):
    found = paragraphs("handbook.docx")
    assert_same([paragraph.text for paragraph in found], "fcf090ee", "the wording changed")
    for paragraph in found:
        wanted = STYLES.get(paragraph.text, "body text")
        assert paragraph.style == wanted, f"{paragraph.text!r} is in {paragraph.style}, not {wanted}"
