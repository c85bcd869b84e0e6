"""The summary of a sweep."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from sklearn.metrics import adjusted_rand_score

from stratalyst.errors import InputError
from stratalyst.workflow.folder import read_record
from stratalyst.workflow.page import Page
from stratalyst.workflow.plan import SUMMARY, plan_summary


class Summary(Page):
    """Compares ``runs``, or else every finished run beside ``folder``, and writes to ``folder``."""

    def __init__(self, runs: Sequence[str] | None, folder: str) -> None:
        home = Path(folder).absolute()
        given = map(Path, runs) if runs else sorted(home.parent.glob("*/"))
        self.runs = [
            run
            for run in given
            if read_record(run).get("finished") and (run / "tables/headline.csv").exists()
        ]
        if not self.runs:
            raise InputError(
                f"There is no finished run in {home.parent}. Run notebooks 01 to 04, or 01 and 05, first."
            )
        super().__init__(plan_summary(self.runs, home), SUMMARY)

    def comparison(self) -> pd.DataFrame:
        """Each run's headline figures, and the mean adjusted Rand index of its subtypes with the other runs'."""
        table = pd.concat(
            {run.name: pd.read_csv(run / "tables/headline.csv") for run in self.runs}
        ).droplevel(1)
        subtypes = {
            run.name: pd.read_csv(path, dtype=str, keep_default_na=False).set_index("patient")["subtype"]
            for run in self.runs
            if (path := run / "tables/subtypes.csv").exists()
        }
        agreement = pd.DataFrame(subtypes).replace("-1", None).astype(float).corr(_agreement)
        table["agreement_with_other_runs"] = (agreement.sum() - 1) / (agreement.count() - 1)
        return table.dropna(axis=1, how="all").rename_axis("run").reset_index()


def _agreement(one: pd.Series, other: pd.Series) -> float:
    return adjusted_rand_score(one.astype(int), other.astype(int))
