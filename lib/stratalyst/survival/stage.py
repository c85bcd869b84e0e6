"""Tumour stage as it is compared: I to IV."""

import pandas as pd

_STAGE = r"^\s*(?:STAGE)?[ _]*(IV|I{1,3}|[1-4])(?: ?[A-C]\d?(?:\(I+\))?|\.0)?\s*$"


def main_stage(values: pd.Series) -> pd.Series:
    """`Stage IIIA`, `iii` and `3b` all give III. Anything else is missing."""
    found = values.astype(str).str.upper().str.extract(_STAGE)[0]
    return found.map(lambda stage: {"1": "I", "2": "II", "3": "III", "4": "IV"}.get(stage, stage))
