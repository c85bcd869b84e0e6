"""The note, on a frame, of how it was read, so that a model fitted to it reads new patients alike.

It is text, since pandas copies a frame's ``attrs`` at every step.
"""

import json
from typing import Any


def reading_of(X: Any) -> dict[str, Any]:
    reading = json.loads(getattr(X, "attrs", {}).get("reading", "{}"))
    if reading.get("panel") is not None:
        reading["panel"] = sorted({*reading["panel"], *X.columns.astype(str)})
    return reading


def set_reading(X: Any, reading: dict[str, Any]) -> None:
    X.attrs = {"reading": json.dumps(reading)}
