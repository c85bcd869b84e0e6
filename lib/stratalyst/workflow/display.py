"""What a notebook shows of its study: text that stays text, and links to files."""

import html
from dataclasses import dataclass, field
from urllib.parse import quote


@dataclass
class Text:
    """Shown as it is, whatever a name in it looks like, and followed by ``links`` from names to paths."""

    words: str
    strong: bool = False
    links: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return " ".join([self.words, ", ".join(self.links)]).strip()

    def _repr_html_(self) -> str:
        words = f"<b>{html.escape(self.words)}</b>" if self.strong else html.escape(self.words)
        links = ", ".join(
            f'<a href="{quote(path)}">{html.escape(name)}</a>' for name, path in self.links.items()
        )
        return f'<p class="tex2jax_ignore mathjax_ignore">{words} {links}</p>'
