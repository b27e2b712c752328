from documents import slides

DECK = [
    ["Website relaunch", "Kickoff meeting"],
    ["Goals", "Load pages in under two seconds", "Halve the steps at checkout"],
    ["Schedule", "Design in February", "Build in March and April", "Launch on 12 May"],
    ["Risks", "Product photos may be late", "Old links must keep working"],
]


def check(run):
    found = slides("kickoff.pptx")
    assert len(found) == len(DECK), f"there are {len(found)} slides, not {len(DECK)}"
    for number, (slide, wanted) in enumerate(zip(found, DECK, strict=True), 1):
        # A title may be a text box of its own.
        lines = [slide.title, *slide.lines] if slide.title else slide.lines
        assert lines == wanted, f"slide {number} says {lines}"
        assert not slide.hidden, f"slide {number} is hidden"
