"""A saved signature, through the library and through the command."""

import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.workflow.cli import main

SHARE = "probability of class 2"


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    """A signature of read counts, its folder, and the counts and classes of new samples."""
    cohort = simulate_expression(n_samples=90, n_genes=200, n_planted=12, effect=2.0)
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("model")
    counts = (2**cohort.expression * rng.uniform(1, 5, (90, 1))).round()
    training = st.load_cohort(
        expression=counts[:60], labels=cohort.labels, transform="log_cpm", gene_aliases=False
    )
    data = training.expression, training.labels
    signature = st.Signature(n_genes=10).fit(*data)
    st.save_model(st.validate_signature(signature, *data, n_rounds=1), folder)
    return signature, folder, counts[60:], cohort.labels[60:]


def assigned(folder, table, path, *words):
    table.to_csv(path)
    done = CliRunner().invoke(main, ["assign", str(folder), str(path), *words])
    return done, pd.read_csv(io.StringIO(done.stdout), index_col=0) if done.exit_code == 0 else None


def test_a_new_process_gives_the_same_probabilities_and_the_model_names_no_sample(counted, tmp_path):
    signature, folder, counts, labels = counted
    counts.T.to_csv(tmp_path / "new.csv")
    command = [
        sys.executable,
        "-c",
        "from stratalyst.workflow.cli import main; main()",
        "assign",
        folder,
        "new.csv",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    table = pd.read_csv(io.StringIO(done.stdout), index_col="sample")
    logs = np.log2(counts.div(counts.sum(axis=1) / 1e6, axis=0) + 1)
    np.testing.assert_allclose(table[SHARE], signature.predict_proba(logs)[:, 1], rtol=1e-8)
    assert (table["class"] == labels).mean() > 0.9 and table.evidence.str.startswith("held-out AUC").all()
    assert (
        "10 of the signature's 10 genes were found" in done.stderr
        and "tells the classes apart" in done.stderr
    )
    assert "SIM-" not in (folder / "model.json").read_text()
    assert max(max(array.shape) for array in np.load(folder / "arrays.npz").values()) == 10


def test_a_samples_result_does_not_depend_on_the_others(counted, tmp_path):
    _, folder, counts, labels = counted
    together = assigned(folder, counts, tmp_path / "all.csv")[1]
    for some in (counts[:1], counts[:1].T, counts[labels == "class 1"]):
        alone = assigned(folder, some, tmp_path / "some.csv")[1]
        pd.testing.assert_frame_equal(alone, together.loc[alone.index], check_dtype=False)


def test_another_platform_gets_no_class_until_it_is_recentred(counted, tmp_path):
    _, folder, counts, labels = counted
    other = np.log2(counts.div(counts.sum(axis=1), axis=0)) / 2 + 10
    done, table = assigned(folder, other, tmp_path / "other.csv", "--set", "transform=none")
    assert table["class"].isna().all() and table.flag.str.contains("recentre").all()
    done, table = assigned(folder, other, tmp_path / "other.csv", "--recentre")
    assert (table["class"] == labels).mean() > 0.9 and "recentred" in done.stderr
    assert (
        "takes 10 samples or more"
        in assigned(folder, other[:3], tmp_path / "few.csv", "--recentre")[0].stderr
    )


def test_missing_genes_are_counted_and_too_many_refused(counted):
    signature, folder, counts, _ = counted
    saved = st.load_model(folder)
    new = saved.read_samples(expression=counts).expression
    whole, new = saved.assign(new), new.drop(columns=signature.genes_[-1])
    new.iloc[0, :7] = np.nan
    table = saved.assign(new)
    assert list(table.genes_found[:2]) == [2, 9] and table.flag.iloc[0] == "most of the signature is missing"
    assert pd.isna(table["class"].iloc[0]) and (table[SHARE] - whole[SHARE]).abs().max() < 0.2
    with pytest.raises(st.InputError, match="Only 2 of the signature's 10 genes"):
        saved.assign(new.iloc[:, -2:])


def test_an_empty_signature_classifies_nobody_and_says_why(tmp_path):
    cohort = simulate_expression(n_planted=0, n_genes=100)
    data = cohort.expression, cohort.labels
    st.save_model(st.validate_signature(st.Signature().fit(*data), *data, n_rounds=1), tmp_path / "model")
    done, _ = assigned(tmp_path / "model", cohort.expression, tmp_path / "new.csv")
    assert done.exit_code == 1 and "no gene passes" in done.stderr


def test_values_that_the_training_transform_would_distort_are_refused(counted, tmp_path):
    signature, folder, counts, _ = counted
    part = counts[signature.genes_.union(counts.columns[:80])]
    assert "Training had 200" in assigned(folder, part, tmp_path / "part.csv")[0].stderr
    logs = np.log2(counts.div(counts.sum(axis=1) / 1e6, axis=0) + 1)
    assert "look logged already" in assigned(folder, logs, tmp_path / "logs.csv")[0].stderr
    as_hinted = assigned(folder, logs, tmp_path / "logs.csv", "--set", "transform=none")[1]
    pd.testing.assert_frame_equal(as_hinted, assigned(folder, counts, tmp_path / "counts.csv")[1])


def test_a_newly_repeated_gene_is_averaged_in_any_order(counted, tmp_path):
    signature, folder, counts, _ = counted
    flat = counts[signature.genes_[:1]] * 0 + 100
    first, last = (
        assigned(folder, pd.concat(parts, axis=1).T, tmp_path / "new.csv")[1]
        for parts in ([flat, counts], [counts, flat])
    )
    pd.testing.assert_frame_equal(first, last)
