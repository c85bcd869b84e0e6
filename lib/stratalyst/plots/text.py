"""Users' names in a figure: short enough to fit, in a font that has their letters, and never read as a formula."""

from functools import cache
from typing import Any
from unicodedata import east_asian_width

from anyascii import anyascii
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.text import Text


def shorten(name: Any, limit: int = 24) -> str:
    """A name about ``limit`` Latin letters wide at most. The table beside the figure holds it whole."""
    text = _drawable(" ".join(str(name).split()))
    if any(map(_is_wide, text)):
        limit = max(int(limit * 0.6), 10)
    return text if len(text) <= limit else f"{text[: limit - 7]}…{text[-6:]}"


def width_of(text: str) -> float:
    """A generous estimate, in units of the font's size."""
    return sum(map(_letter_width, text))


def keep_as_written(text: Text) -> None:
    """Keep a `$` from starting a formula, and add the installed fonts that its letters need."""
    words = text.get_text()
    if "$" in words:
        text.set_parse_math(False)
    if not words.isascii():
        families = [*text.get_fontfamily(), *filter(None, map(_family_with, words))]
        text.set(text=_drawable(words), fontfamily=list(dict.fromkeys(families)))
    if any(letter.isalpha() and not letter.isascii() for letter in words):
        text.set(style="normal", weight="normal")  # Many scripts have no italic or bold face.


def _drawable(text: str) -> str:
    """A letter that no installed font has is spelt in Latin ones, since it would be drawn as a box."""
    return "".join(letter if _family_with(letter) is not None else anyascii(letter) for letter in text)


@cache
def _family_with(letter: str) -> str | None:
    """The first installed font family that has this letter, or None. ASCII needs none."""
    if letter.isascii():
        return ""
    families = {font.name for font in fontManager.ttflist if font.weight == 400 and font.style == "normal"}
    # Last Resort has a box for every letter.
    usable = [name for name in families if not name.startswith("Last Resort")]
    for family in sorted(usable, key=lambda name: (name != "DejaVu Sans", "Sans" not in name, name)):
        if get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(letter)):
            return family
    return None


def _is_wide(letter: str) -> bool:
    return east_asian_width(letter) in "WF"


def _letter_width(letter: str) -> float:
    if _is_wide(letter) or letter in "mwMW%…":
        return 1.0
    if letter in " .,()iljtfrI":
        return 0.38
    return 0.72 if letter.isupper() else 0.64
