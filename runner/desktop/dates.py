"""A date or time field, which has a box for each part, in the order of the browser's language."""

from datetime import datetime

from runner.errors import ActionFailed

_FORMATS = {"Year": "%Y", "Month": "%m", "Day": "%d", "Hours": "%H", "Minutes": "%M", "Seconds": "%S", "AM/PM": "%p"}


def in_segments(names: list[str], text: str) -> list[str]:
    """What goes into each of the named boxes for an ISO date, time, or both."""
    if not text:
        return [""] * len(names)
    try:
        moment = datetime.fromisoformat(text if "Year" in names else f"2000-01-01T{text}")
    except ValueError:
        example = "2027-01-31" * ("Year" in names) + " 14:30" * ("Hours" in names)
        raise ActionFailed(f"Give it as {example.strip()}.") from None
    formats = _FORMATS | ({"Hours": "%I"} if "AM/PM" in names else {})
    return [moment.strftime(formats.get(name, "0")) for name in names]
