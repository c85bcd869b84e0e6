"""Time the readers on large made-up files, against plain pandas: python tests/benchmarks/bench_data.py

Each measurement has a process of its own, so that its peak memory is its own. Times are the best of three.
"""

import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from stratalyst import InputError, read_expression, read_mutations

ROLES = ["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode"]


def write_maf(path, n_rows=3_000_000, n_patients=10_000, n_genes=20_000, n_extra=31):
    """The 34 columns of a standard MAF, for a cohort the size of all TCGA."""
    rng = np.random.default_rng(0)
    classes = ["Missense_Mutation", "Missense_Mutation", "Nonsense_Mutation", "Silent"]
    before, after = "\tvalue" * 13, "\tvalue" * (n_extra - 14)
    extra = [f"extra_{i}" for i in range(n_extra)]
    with path.open("w") as file:
        file.write("\t".join([ROLES[0], *extra[:14], *ROLES[1:], *extra[14:]]) + "\n")
        for row, (gene, kind, patient) in enumerate(
            rng.integers([n_genes, 4, n_patients], size=(n_rows, 3)).tolist()
        ):
            file.write(f"GENE{gene}\t{row}{before}\t{classes[kind]}\tTCGA-AA-{patient:04}-01A{after}\n")


def write_matrix(path, n_samples, n_genes, digits=3):
    row = "".join(f",{value:.{digits}f}" for value in np.random.default_rng(0).normal(8, 2, n_samples))
    with path.open("w") as file:
        file.write("gene" + "".join(f",S{i}" for i in range(n_samples)) + "\n")
        file.writelines(f"GENE{i}{row}\n" for i in range(n_genes))


def pandas_maf(path):
    calls = pd.read_csv(path, sep="\t", usecols=ROLES, dtype="category")
    calls = calls[calls[ROLES[1]] != "Silent"]
    patients, genes = calls[ROLES[2]].cat, calls[ROLES[0]].cat
    values = np.zeros((len(patients.categories), len(genes.categories)), np.int8)
    values[patients.codes, genes.codes] = 1
    return values


def pandas_matrix(path):
    return pd.read_csv(path, index_col=0).T


def measure(read, path):
    start = time.perf_counter()
    try:
        outcome = read(path).shape
    except InputError:
        outcome = "refused"
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, outcome


def apart(function, *arguments):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


if __name__ == "__main__":
    cases = [
        ("MAF, 3,000,000 rows", write_maf, (), read_mutations, pandas_maf),
        ("expression, 500 x 60,000", write_matrix, (500, 60_000), read_expression, pandas_matrix),
        ("the same with 15 decimals", write_matrix, (500, 60_000, 15), read_expression, pandas_matrix),
        ("the same as whole numbers", write_matrix, (500, 60_000, 0), read_expression, pandas_matrix),
        (
            "expression past the limit, 100 x 300,000",
            write_matrix,
            (100, 300_000),
            read_expression,
            pandas_matrix,
        ),
    ]
    for name, write, size, ours, plain in cases:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.txt"
            apart(write, path, *size)
            (seconds, peak, outcome), (plain_seconds, plain_peak, _) = (
                min(apart(measure, read, path) for _ in range(3)) for read in (ours, plain)
            )
        print(
            f"{name}: ours {seconds:.1f} s, {peak:.2f} GB, {outcome}; pandas {plain_seconds:.1f} s, "
            f"{plain_peak:.2f} GB; ratio {seconds / plain_seconds:.2f}"
        )
