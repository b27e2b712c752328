"""OpenAI's and Gemini's computer actions in Hotdesk's vocabulary. Coordinates stay in the model's own space."""

from collections.abc import Callable
from math import ceil
from typing import Any

from runner.models.turn import DESKTOP, Call, Json

PIXELS_PER_WHEEL_CLICK = 120
GEMINI_SCROLL_PIXELS = 300
OPENAI_BUTTONS = {"left": "left", "right": "right", "wheel": "middle", "back": "back", "forward": "forward"}
GEMINI_POINTER_ACTIONS = {
    "click": "left_click",
    "double_click": "double_click",
    "triple_click": "triple_click",
    "middle_click": "middle_click",
    "right_click": "right_click",
    "move": "mouse_move",
    "mouse_down": "left_mouse_down",
    "mouse_up": "left_mouse_up",
}


def desktop_call(call_id: str, actions: list[Json], translate: Callable[[Json], list[Json]]) -> Call:
    try:
        translated = [each for action in actions for each in translate(action)]
    except KeyError as missing:
        problem = f"An action lacks {missing}."
    except (TypeError, ValueError, AttributeError) as error:
        problem = f"An action is malformed: {error}."
    else:
        if translated:
            return Call(call_id, DESKTOP, {"actions": translated})
        problem = "The call holds no action."
    return Call(call_id, DESKTOP, {"actions": []}, problem=problem)


def from_openai(action: Json) -> list[Json]:
    held = {"text": _chord(action["keys"])} if action.get("keys") else {}
    match action["type"]:
        case "click" if (button := action.get("button", "left")) in OPENAI_BUTTONS:
            return [{"action": f"{OPENAI_BUTTONS[button]}_click", "coordinate": _point(action), **held}]
        case "click":
            raise ValueError(f"there is no button `{action['button']}`")
        case "double_click":
            return [{"action": "double_click", "coordinate": _point(action), **held}]
        case "move":
            move = {"action": "mouse_move", "coordinate": _point(action)}
            return [{"action": "key_down", **held}, move, {"action": "key_up", **held}] if held else [move]
        case "drag":
            return [{"action": "left_click_drag", "path": [_point(point) for point in action["path"]], **held}]
        case "scroll":
            axes = ((action.get("scroll_y"), "down", "up"), (action.get("scroll_x"), "right", "left"))
            return [
                _scroll(action, onward if pixels > 0 else back, _wheel_clicks(pixels)) | held
                for pixels, onward, back in axes
                if pixels
            ] or [{"action": "mouse_move", "coordinate": _point(action)}]
        case "keypress":
            return [{"action": "key", "text": _chord(action["keys"])}]
        case "type":
            return [{"action": "type", "text": action["text"]}]
        case "wait" | "screenshot":
            return [{"action": action["type"]}]
    raise ValueError(f"there is no action `{action['type']}`")


def from_gemini(call: Json) -> list[Json]:
    name, args = call["name"], call.get("args") or {}
    match name:
        case _ if name in GEMINI_POINTER_ACTIONS:
            return [{"action": GEMINI_POINTER_ACTIONS[name], "coordinate": _point(args)}]
        case "type":
            enter = [{"action": "key", "text": "Return"}] if args.get("press_enter") else []
            return [{"action": "type", "text": args["text"]}, *enter]
        case "drag_and_drop":
            start, end = _point(args, "start_"), _point(args, "end_")
            return [{"action": "left_click_drag", "start_coordinate": start, "coordinate": end}]
        case "scroll":
            pixels = args.get("magnitude_in_pixels") or GEMINI_SCROLL_PIXELS
            return [_scroll(args, args["direction"], args.get("magnitude_in_wheel_clicks") or _wheel_clicks(pixels))]
        case "press_key":
            return [{"action": "key", "text": "plus" if args["key"] == "+" else args["key"]}]
        case "key_down" | "key_up":
            return [{"action": name, "text": _chord([args["key"]])}]
        case "hotkey":
            return [{"action": "key", "text": _chord(args["keys"])}]
        case "wait":
            return [{"action": "wait", "duration": args["seconds"]} if "seconds" in args else {"action": "wait"}]
        case "take_screenshot":
            return [{"action": "screenshot"}]
    raise ValueError(f"there is no function `{name}`")


def _point(fields: Json, prefix: str = "") -> list[Any]:
    return [fields[f"{prefix}x"], fields[f"{prefix}y"]]


def _scroll(fields: Json, direction: str, clicks: int) -> Json:
    return {"action": "scroll", "coordinate": _point(fields), "scroll_direction": direction, "scroll_amount": clicks}


def _wheel_clicks(pixels: float) -> int:
    return ceil(abs(pixels) / PIXELS_PER_WHEEL_CLICK)


def _chord(keys: list[str] | str) -> str:
    """A letter names its key, so CTRL with A must not gain a Shift."""
    if isinstance(keys, str):
        return keys
    return "+".join({"+": "plus", " ": "space"}.get(key, key.lower()) if len(key) == 1 else key for key in keys)
