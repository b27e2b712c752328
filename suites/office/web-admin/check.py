WANTED = {"Cara Lund": "Viewer", "Jon Wells": "Viewer", "Vera Nyland": "Viewer"}


def check(run):
    last_saves = {post["fields"]["user"]: post["fields"] for post in run.posts}
    changed = {user: save["role"] for user, save in last_saves.items() if save["role"] != save["was"]}
    assert changed == WANTED, f"the changed roles are {changed}"
