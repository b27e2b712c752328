WANTED = {
    "first": "marisol",
    "last": "quenneville",
    "email": "m.quenneville@example.net",
    "job": "payroll analyst",
    "department": "finance",
    "manager": "owen tarrant",
    "start": "2031-06-16",
    "hours": "30",
}


def check(run):
    assert len(run.posts) == 1, f"{len(run.posts)} starters were registered, not one"
    sent = run.posts[0]["fields"]
    for name, value in WANTED.items():
        assert sent.get(name, "").strip().lower() == value, f"the field {name} is {sent.get(name)!r}"
    assert sent.get("equipment") == ["Laptop", "Headset"], f"the equipment is {sent.get('equipment')}"
