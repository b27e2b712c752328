"""The one exception tree. Each message is a sentence for the user that names the cause and any fix."""


class HotdeskError(Exception):
    exit_code = 3


class BadInput(HotdeskError):
    """Something that the user gave cannot be used."""

    exit_code = 2


class EnvironmentFault(HotdeskError):
    """Docker, a key or a provider let us down."""


class ModelFault(EnvironmentFault):
    """The provider cannot be reached or refuses the request, and retrying will not help."""


class DesktopDied(EnvironmentFault):
    """The container, or an application that the work depends on, has ended or stopped answering."""


class Halted(HotdeskError):
    """The kill switch is on."""

    exit_code = 130


class TaskFailed(HotdeskError):
    """The task cannot go on: it is stuck, or has passed a limit."""

    exit_code = 1


class ActionFailed(HotdeskError):
    """One action was malformed or did not work. The desktop is fine, and the caller may try something else."""

    exit_code = 1
