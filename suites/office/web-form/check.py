WANTED = {
    "title": "supplier review",
    "email": "dana.okoro@example.com",
    "room": "harbour 2",
    "date": "2031-03-18",
    "people": "12",
    "centre": "cc-4410",
    "session": "afternoon",
}


def check(run):
    assert len(run.posts) == 1, f"{len(run.posts)} bookings were sent, not one"
    sent = run.posts[0]["fields"]
    for name, value in WANTED.items():
        assert sent.get(name, "").strip().lower() == value, f"the {name} is {sent.get(name)!r}"
    assert sent.get("extras") == ["projector", "flipchart"], f"the extras are {sent.get('extras')}"
