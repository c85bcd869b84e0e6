"""Whole runs on expression files, through the command."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_subtypes
from stratalyst.workflow.cli import main

SELECTION = (
    "selection: {n_subsamples: 4, n_bootstraps: 2, n_shuffles: 19, sensitivity_subsamples: 2, n_genes: 12}"
)


@pytest.fixture
def run(tmp_path):
    """Runs a study of `a.csv` and tests it on `b.csv`. Each has a batch, and a table of facts beside it."""
    cohort, rng = simulate_subtypes(n_samples=200), np.random.default_rng(0)
    facts = cohort.survival.assign(label=cohort.labels, batch=rng.integers(2, size=200), note="private")
    facts["noise"] = rng.integers(2, size=200)
    X = cohort.expression + np.outer(facts.batch, rng.normal(0, 0.5, 1000))
    for name, rows, level in [("a", slice(120), 0), ("b", slice(120, None), 3)]:
        (X[rows] + level).T.to_csv(tmp_path / f"{name}.csv")
        facts[rows].to_csv(tmp_path / f"{name}_facts.csv")

    def run(keys, settings):
        studies = [
            f"{key}: {{expression: {n}.csv, {keys.format(n)}, gene_aliases: false, gene_sets: none}}"
            for key, n in [("data", "a"), ("independent", "b")]
        ]
        (tmp_path / "s.yaml").write_text("\n".join([*studies, settings]))
        done = CliRunner().invoke(main, ["run", str(tmp_path / "s.yaml"), "--out", str(tmp_path)])
        assert done.exit_code == 0, done.output
        folder = tmp_path / "s"
        shared = [folder / "report.html", folder / "model/model.json", *folder.glob("figures/*.csv")]
        assert not any("SIM-" in path.read_text() for path in shared)
        assert not any("private" in path.read_text() for path in folder.glob(".stages/saved/cohort/*.json"))
        return folder, (folder / "report.html").read_text()

    run.planted = cohort.planted
    return run


def test_a_signature_is_adjusted_tested_elsewhere_and_saved(run):
    folder, report = run("labels: {}_facts.csv", SELECTION)
    signature = pd.read_csv(folder / "tables/signature.csv")
    assert len(signature) == 12 and signature.gene.isin(run.planted).all() and signature.q_value.max() <= 0.05
    assert "adjusted for batch" in report and "the signature carries over" in report
    assert list(st.load_model(folder).genes) == list(signature.gene)


def test_an_empty_signature_still_gives_a_report(run):
    folder, report = run("labels: {}_facts.csv, label_column: noise", SELECTION)
    assert pd.read_csv(folder / "tables/signature.csv").empty
    assert "The signature is empty" in report and "no signature to test" in report


@pytest.mark.parametrize("metric", ["risk", "scm"])
def test_subtypes_from_files(run, metric):
    brief = "wgan: {n_steps: 10, n_samples: 20}\nvalidation: {n_folds: 3, n_permutations: 19}\nnbs: {n_clusters: 3}"
    folder, report = run(
        "survival: {}_facts.csv, label_column: label", f"{brief}\ncatalysis: {{metric: {metric}}}"
    )
    subtypes = pd.read_csv(folder / "tables/subtypes.csv", index_col="patient").subtype
    assert st.evaluation.agreement(subtypes, simulate_subtypes(n_samples=200).labels) > 0.7
    assert "Batches allowed for: batch" in report and "adjusted for age and batch" in report
    assert "80 of 80 patients got a subtype" in report
    saved = st.load_model(folder)
    assert saved.assign(saved.read_samples(expression=folder.parent / "a.csv").expression).subtype.equals(
        subtypes
    )
