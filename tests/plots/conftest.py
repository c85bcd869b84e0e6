from itertools import combinations

import matplotlib.pyplot as plt
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import stratalyst as st


@pytest.fixture(autouse=True)
def for_print():
    with plt.style.context(st.plots.STYLE):
        yield
    plt.close("all")


@pytest.fixture
def faults(monkeypatch):
    """``faults(figure)``: the texts that leave the figure or are under 6 points, and the pairs that overlap."""

    def find(figure):
        boxes, draw = {}, Text.draw

        def recording(self, renderer):
            draw(self, renderer)
            if self.get_visible() and self.get_text().strip():
                boxes[self] = self.get_window_extent(renderer).padded(-0.5)

        canvas = FigureCanvasAgg(figure)
        with monkeypatch.context() as patch:
            patch.setattr(Text, "draw", recording)
            canvas.draw()
        assert len(boxes) > 3
        level = [(text.get_text(), box) for text, box in boxes.items() if text.get_rotation() % 90 == 0]
        unfit = [
            text.get_text()
            for text, box in boxes.items()
            if box.min.min() < 0 or (box.max > figure.bbox.max).any() or text.get_fontsize() < 6
        ]
        return unfit + [(a, b) for (a, one), (b, other) in combinations(level, 2) if one.overlaps(other)]

    return find
