import matplotlib.pyplot as plt
import pytest

import stratalyst as st


@pytest.fixture(autouse=True)
def for_print():
    with plt.style.context(st.plots.STYLE):
        yield
    plt.close("all")
