import numpy as np
import pandas as pd

from stratalyst.workflow.cells import as_given, readable, rounded


def test_no_p_value_is_rounded_to_zero():
    chances = [0.0, 3.2e-17, 0.0004, 0.25, np.nan]
    table = pd.DataFrame({"q_value": chances, "my p": chances})
    shown = ["< 1.0 × 10⁻³⁰⁰", "3.2 × 10⁻¹⁷", "4.0 × 10⁻⁴", "0.25", ""]
    assert readable(table)["q-value"].tolist() == rounded(table)["q_value"].tolist() == shown
    assert as_given(table)["my p"].tolist() == ["0", "3.2e-17", "0.0004", "0.25", ""]


def test_a_table_of_ones_own_keeps_its_headings_and_its_numbers():
    table = pd.DataFrame({"low": [2019, 7157], "high": [150.0, 1.04], "auc": [0.03, 1200.4]})
    assert as_given(table).to_dict("list") == {
        "low": ["2019", "7157"],
        "high": ["150", "1.04"],
        "auc": ["0.03", "1200"],
    }


def test_headings_are_words_and_an_interval_is_one_cell():
    row = {"method": "rfe", "gain_low": -0.02, "gain_high": 0.1, "mutated_in_others": 0.256, "CN_HIGH": 1200}
    shown = readable(pd.DataFrame([row | {"beyond_burden": True}]))
    assert shown.iloc[0].to_dict() == {
        "Method": "SVM-RFE",
        "Gain 95% interval": "−0.020 to 0.100",
        "Mutated in the others": "26%",
        "CN_HIGH": "1,200",
        "Beyond what burden explains": "yes",
    }
