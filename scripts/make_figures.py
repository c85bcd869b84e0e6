"""Remake figures/ from the real cohorts. Analyses that are up to date in results/ are not run again."""

import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import stratalyst as st
from stratalyst.workflow.cli import main

ROOT = Path(__file__).parents[1]
RESULTS, FIGURES = ROOT / "results", ROOT / "figures"
CATALYSIS = ["survival", "scm", "contingency", "held_out_survival", "held_out_concordance"]
SELECTION = ["signature_size", "method_comparison", "sensitivity"]
WANTED = {
    "ovarian": CATALYSIS,
    "lung": CATALYSIS,
    "glioma": ["held_out_survival", "cox", "oncoplot"],
    **dict.fromkeys(["colon", "leukemia", "lymphoma", "prostate"], SELECTION),
}
COMPACT = "Candidates come from the compact WGAN, not the paper's."
DIFFERENCES = {"ovarian": COMPACT, "lung": f"{COMPACT} The cohort is a later TCGA release than the paper's."}


def copy_figures(cohort: str) -> list[str]:
    source = RESULTS / cohort / "figures"
    index, rows = pd.read_csv(source / "index.csv", index_col="name"), []
    for name in WANTED[cohort]:
        for path in [*source.glob(f"{name}.[pc]*"), *source.glob(f"{name}_?.csv")]:
            shutil.copyfile(path, FIGURES / cohort / path.name)
        notebook = index.stage[name]
        rows.append(
            f"| [{cohort}/{name}]({cohort}/{name}.png) | [{notebook[:2]}](../notebooks/{notebook}.ipynb) "
            f"| [{cohort}](../params/{cohort}.yaml) | {index.text[name]} {DIFFERENCES.get(cohort, '')}".rstrip()
            + " |"
        )
    return rows


def held_out_comparison() -> None:
    stored = RESULTS / "heldout_catalysis.csv"
    if not stored.exists():
        subprocess.run(
            [sys.executable, ROOT / "tests/benchmarks/heldout_catalysis.py", "1", stored], check=True
        )
    table = pd.read_csv(shutil.copyfile(stored, FIGURES / "held_out_comparison.csv"))
    plt.style.use(st.plots.STYLE)
    figure, axes = st.plots.panels(3, columns=3, height=2.1)
    for ax, method in zip(axes, ("catalysis", "guided clustering", "risk score"), strict=True):
        rows = table[table.method == method]
        st.plots.intervals(rows, ax=ax, value="gain", label="Gain over NBS", null=0, title=method)
        ax.set(xlim=(min(-0.1, table.low.min() - 0.01), table.high.max() + 0.01))
        ax.locator_params(axis="x", nbins=3)
    figure.savefig(FIGURES / "held_out_comparison.png")
    figure.savefig(FIGURES / "held_out_comparison.pdf", metadata={"CreationDate": None})


main(["run", *WANTED, "--out", str(RESULTS)], standalone_mode=False)
rows = []
for cohort in WANTED:
    (FIGURES / cohort).mkdir(parents=True, exist_ok=True)
    rows += copy_figures(cohort)
for cohort in DIFFERENCES:
    for table in ("account", "characteristics", "scm"):
        shutil.copyfile(RESULTS / cohort / "tables" / f"{table}.csv", FIGURES / cohort / f"table_{table}.csv")
held_out_comparison()
(FIGURES / "README.md").write_text(
    f"""# Figures

`make figures` writes this folder. Each figure is here as PNG (300 dpi) and PDF, with its numbers in a CSV file
for each panel. The run's own folder, `results/<cohort>/figures/`, also has SVG and the figures not listed here.
The `table_*.csv` files of ovarian and lung tabulate the cohort, its subtypes and their SCM.

[held_out_comparison](held_out_comparison.png) shows the gain in held-out concordance over NBS on six cohorts, with
paired 95% intervals. It comes from [heldout_catalysis.py](../tests/benchmarks/heldout_catalysis.py), which is run
again when `results/heldout_catalysis.csv` is absent.

| Figure | Notebook | Parameters | Caption |
|---|---|---|---|
{chr(10).join(rows)}
""",
    "utf-8",
)
