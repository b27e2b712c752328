"""One way to talk to every vendor's models."""

from runner.models.choose import choose_model
from runner.models.conversation import Conversation
from runner.models.faults import AccountFault
from runner.models.model import Model
from runner.models.turn import DESKTOP, Answer, Call, Json, Reply, Tool, Usage, View

__all__ = [
    "DESKTOP",
    "AccountFault",
    "Answer",
    "Call",
    "Conversation",
    "Json",
    "Model",
    "Reply",
    "Tool",
    "Usage",
    "View",
    "choose_model",
]
