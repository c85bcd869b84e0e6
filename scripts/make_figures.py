"""Remake figures/ from the real cohorts. Analyses that are up to date in results/ are not run again."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
import pooch

import stratalyst as st
from stratalyst.workflow.cli import main

ROOT = Path(__file__).parents[1]
RESULTS, FIGURES = ROOT / "results", ROOT / "figures"
WORKED_STUDY = ROOT / "docs/worked_study.md"
CATALYSIS = ["main_figure", "survival", "scm", "contingency", "held_out_survival"]
SELECTION = ["main_figure", "signature_size", "method_comparison", "sensitivity"]
WANTED = {
    "ovarian": CATALYSIS,
    "lung": CATALYSIS,
    **dict.fromkeys(["glioma", "scanb_subtypes", "laml"], ("main_figure",)),
    **dict.fromkeys(["colon", "leukemia", "lymphoma", "prostate"], SELECTION),
}
COMPACT = "Candidates come from the compact WGAN, not the paper's."
DIFFERENCES = {"ovarian": COMPACT, "lung": f"{COMPACT} The cohort is a later TCGA release than the paper's."}


def worked_study() -> str:
    """Download its files and write its parameters, both as its page gives them."""
    page, home = WORKED_STUDY.read_text("utf-8"), RESULTS / "worked_study"
    for address in re.findall(r"curl -O (\S+)", page):
        pooch.retrieve(address, None, fname=address.rsplit("/", 1)[1], path=home)
    (home / "laml.yaml").write_text(re.findall(r"```yaml\n(.*?)```", page, re.S)[0], "utf-8")
    return str(home / "laml.yaml")


def copy_figures(cohort: str) -> list[str]:
    source = RESULTS / cohort / "figures"
    index, rows = pd.read_csv(source / "index.csv", index_col="name"), []
    for name in WANTED[cohort]:
        files = [*source.glob(f"{name}.[pc]*"), *source.glob(f"{name}_?.csv")]
        for path in [path for path in files if name != "main_figure" or path.suffix != ".csv"]:
            shutil.copyfile(path, FIGURES / cohort / path.name)
        notebook = index.stage[name]
        parameters = "../docs/worked_study.md" if cohort == "laml" else f"../params/{cohort}.yaml"
        rows.append(
            f"| [{cohort}/{name}]({cohort}/{name}.png) | [{notebook[:2]}](../notebooks/{notebook}.ipynb) "
            f"| [{cohort}]({parameters}) | {index.text[name]} {DIFFERENCES.get(cohort, '')}".rstrip()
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
    figure, axes = st.plots.panels(3, columns=1, height=1.75)
    for ax, method in zip(axes, ("catalysis", "guided clustering", "risk score"), strict=True):
        rows = table[table.method == method]
        st.plots.intervals(rows, ax=ax, value="gain", label="Gain over NBS", null=0, title=method)
        ax.set(xlim=(min(-0.1, table.low.min() - 0.01), table.high.max() + 0.01))
    figure.savefig(FIGURES / "held_out_comparison.png")
    figure.savefig(FIGURES / "held_out_comparison.pdf", metadata={"CreationDate": None})


studies = [worked_study() if cohort == "laml" else cohort for cohort in WANTED]
main(["run", *studies, "--out", str(RESULTS)], standalone_mode=False)
rows = []
for cohort in WANTED:
    shutil.rmtree(FIGURES / cohort, ignore_errors=True)
    (FIGURES / cohort).mkdir(parents=True)
    rows += copy_figures(cohort)
for cohort in DIFFERENCES:
    for table in ("account", "characteristics", "scm"):
        shutil.copyfile(RESULTS / cohort / "tables" / f"{table}.csv", FIGURES / cohort / f"table_{table}.csv")
held_out_comparison()
(FIGURES / "README.md").write_text(
    f"""# Figures

`make figures` writes this folder. Each figure is here as PNG (300 dpi) and PDF, with its numbers in a CSV file
for each panel. A main figure's numbers are left out, since they hold each patient's data.
The run's own folder, `results/<cohort>/figures/`, also has SVG and the figures not listed here.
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
