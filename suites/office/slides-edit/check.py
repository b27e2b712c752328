from documents import Slide, slides

DECK = [
    Slide("Office move", ["Staff briefing"]),
    Slide("Why we are moving", ["The lease ends in June", "We need 20 more desks"]),
    Slide("Timeline", ["Packing: 3 May", "Moving day: 17 May", "Old office closes: 31 May"]),
    Slide("Budget", ["Fit-out: $48,000", "Removals: $6,500", "Contingency: $5,000"]),
    Slide("Parking", ["42 spaces", "Permits from reception"]),
    Slide("Questions", ["Write to move@example.com"]),
]


def check(run):
    found = slides("move.pptx")
    titles = [slide.title for slide in found]
    assert titles == [slide.title for slide in DECK], f"the slides are {titles}"
    for slide, wanted in zip(found, DECK, strict=True):
        assert slide == wanted, f"this is wrong: {slide}"
