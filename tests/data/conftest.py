"""Small made-up files for the readers."""

import gzip
from textwrap import dedent

import pytest

from stratalyst.data import genes
from stratalyst.data.load import load_data
from stratalyst.data.spec import DataSpec

GENE_INFO = """\
GeneID\tSymbol\tSynonyms\tdbXrefs
1\tTP53\tP53|LFS1\tEnsembl:ENSG00000000001
2\tKRAS\tKI-RAS\t-
3\tEGFR\tERBB|HER1\t-
4\tKMT2D\tMLL2|ALR\t-
5\tKMT2B\tMLL2\t-
6\tPTEN\tEGFR\t-
"""


@pytest.fixture
def write(tmp_path):
    """``write("a.csv", text)``: a file in a scratch folder. The text is dedented, and gzipped for .gz."""

    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode()
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return write_file


@pytest.fixture
def load(write, tmp_path, monkeypatch):
    """``load_data`` on files given as text, with a made-up table in place of NCBI's."""
    table = write("gene_info.tsv", GENE_INFO)
    monkeypatch.setattr(genes, "fetch", lambda name: table)

    def load_text(**options):
        if "mutations" in options:
            options = {
                "survival": "patient,time,event\nP1,100,1\nP2,200,0\nP3,300,1\n",
                "network": "TP53,KRAS\nKRAS,EGFR\nEGFR,KMT2D\n",
                **options,
            }
        for name, value in options.items():
            if isinstance(value, str) and "\n" in value:
                options[name] = str(write(f"{name}.csv", value))
        return load_data(DataSpec(**options).resolve(tmp_path))

    return load_text


@pytest.fixture
def counts():
    """``counts(cohort, "Germline")``: count and detail of the one entry of the account with these words."""

    def entry(cohort, words):
        (found,) = [(n, detail) for what, n, detail in cohort.account.counts if words in what]
        return found

    return entry
