"""Giving a task to the agent."""

import asyncio
import os
from typing import TYPE_CHECKING

from runner.desktop.session import Ending, Observer, Session, conduct
from runner.models import Model, choose_model
from runner.runs.events import Notice
from runner.runs.result import Result
from runner.runs.task import Task

if TYPE_CHECKING:
    from runner.desktop.road import Road


async def run_agent(task: Task, observer: Observer) -> Result:
    model = model_for(task)

    async def work(session: Session, road: "Road") -> Ending:
        return await hand_over(model, session, road, await road.open_all(task.open))

    return await conduct(task, work, observer)


def model_for(task: Task) -> Model:
    """Refuses a model, key or schema that cannot work, before anything is started."""
    if task.answer_schema is not None:
        from runner.agent.schema import check_schema

        check_schema(task.answer_schema)
    return choose_model(task.settings.model, task.settings.base_url, task.settings.presets, os.environ)


async def hand_over(model: Model, session: Session, road: "Road", situation: str) -> Ending:
    """Lets the agent take the desktop from where it stands."""
    from runner.agent.loop import Agent, no_price

    # The price list is slow to load, so only a limit that the user set is worth holding up the first request for.
    if "max_cost" in session.run.task.settings.model_fields_set and not await asyncio.to_thread(model.has_price):
        session.run.emit(Notice(text=no_price(model.label)))
    agent = Agent(model, session, road)
    if not session.run.task.settings.learn:
        return await agent.work(situation)

    from runner.agent.memory import learn, recall

    ending = None
    try:
        hints = await asyncio.to_thread(recall, session.run.task, road.space.now)
        ending = await agent.work("\n".join(filter(None, [situation, hints])))
        return ending
    finally:
        # A run that is stuck or past a limit has the most to tell of what fails.
        learn(session.run, has_succeeded=ending is not None and ending.status == "succeeded")
