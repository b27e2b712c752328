from typing import Any

import click

from runner.cli.options import given, habit_options, json_option, model_and_limit_options


@click.command("eval")
@click.argument("suite")
@click.option("--only", metavar="GLOB", multiple=True, help="Take only the cases with such a name.")
@click.option("--split", type=click.Choice(["tuning", "held-out"]), help="Take only that part of the suite.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Take N of the cases, at random.")
@click.option("--seed", type=int, default=0, help="For --sample, and for MiniWoB++'s first episode (default 0).")
@click.option("--repeats", type=click.IntRange(1, 1000), default=1, metavar="N", help="Trials of each case.")
@click.option("-j", "--jobs", type=click.IntRange(1, 64), default=1, metavar="N", help="Trials at once.")
@click.option("--list", "only_list", is_flag=True, help="Print the cases' names, and run nothing.")
@click.option("--verify", is_flag=True, help="Test the cases' checkers against their recipes, with no model.")
@model_and_limit_options
@habit_options
@click.option("--timeout", type=float, metavar="SECONDS", help="Time limit of each trial (default 1800).")
@json_option
def evaluate(
    suite: str,
    only: tuple[str, ...],
    split: str | None,
    sample: int | None,
    seed: int,
    repeats: int,
    jobs: int,
    only_list: bool,
    verify: bool,
    as_json: bool,
    **flags: Any,
) -> int:
    """Score a model by the end states of a suite: office, miniwob or a folder of your own cases."""
    from runner.cli.scoring import score_model, verify_cases
    from runner.cli.terminal import one_line
    from runner.evals.suites import choose_cases

    cases = choose_cases(suite, only, split, sample, seed)
    if only_list:
        click.echo("\n".join(one_line(case.name) for case in cases))
        return 0
    if verify:
        return verify_cases(cases, given(flags), jobs, as_json)
    return score_model(cases, range(seed, seed + repeats), given(flags), jobs, as_json)
