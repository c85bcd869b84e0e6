"""Patients meet their outcomes and genes meet the network, and the account misses nobody."""

import pytest
import yaml

import stratalyst as st
from stratalyst.data import genes
from stratalyst.data.downloads import DownloadError
from stratalyst.data.load import load_new_patients
from stratalyst.data.spec import DataSpec

CALLS = "P1,TP53\nP2,KRAS\nP3,EGFR\n"
CLINICAL = "id,time,event,Smoker,centre,grade\nP1,100,1,No,007,1\nP2,400,1,Yes,008,2\nP3,NA,1,no,010,\n"


def test_everyone_is_accounted_for(load, counts):
    cohort = load(
        mutations="P1,TP53\nP1,KEAP1\np2,KEAP1\nP3,KRAS\nP4,EGFR\nP4,1-Mar\n",
        survival="id,time,event\nP1,100,1\nP2,200,0\nP3,,1\nP9,400,1\n",
    )
    assert list(cohort.mutations.index) == ["P1", "P3", "P4", "p2"]
    assert cohort.survival["time"].to_dict() == {"P1": 100, "p2": 200}
    assert dict(cohort.account.left_out) == {
        "P4": "not in the clinical table (clustered, not scored)",
        "P3": "no OS time or status (clustered, not scored)",
        "p2": "no mutated gene in the network (no NBS subtype)",
    }
    assert counts(cohort, "not sequenced") == (1, "P9")
    assert counts(cohort, "the network lacks") == (1, "KEAP1 (50%)")
    assert counts(cohort, "Excel") == (1, "1-Mar")
    assert "KEAP1 (50%)" in cohort.account._repr_html_() and "KEAP1 (50%)" in repr(cohort.account)


def test_a_sample_column_in_the_clinical_table_links_samples_to_patients(load):
    cohort = load(
        mutations="a,TP53\nb,KRAS\n", survival="patient,sample,time,event\nP1,b,100,1\nP2,a,400,0\n"
    )
    assert cohort.mutations["TP53"].to_dict() == {"P2": 1, "P1": 0}
    with pytest.raises(st.InputError, match="both a patient and another patient's sample"):
        load(mutations="1,TP53\n2,KRAS\n", survival="patient,sample,time,event\n1,2,100,1\n2,1,400,0\n")


def test_genes_match_by_case_id_and_old_symbol(load, counts):
    cohort = load(mutations="sample,gene\nP1,p53\nP2,TP53\nP2,kras\nP3,3\nP3,MLL2\nP3,ENSG00000000001.5\n")
    assert cohort.mutations.sum().to_dict() == {"TP53": 3, "KRAS": 1, "EGFR": 1, "MLL2": 1}
    assert counts(cohort, "several genes") == (1, "MLL2 (KMT2D or KMT2B)")


def test_a_files_own_entrez_id_settles_an_ambiguous_symbol(load):
    assert list(load(mutations="sample,gene,Entrez_Gene_Id\nP1,MLL2,4\nP2,TP53,0\n").mutations) == [
        "KMT2D",
        "TP53",
    ]


def test_an_official_symbol_is_never_read_as_a_synonym(load):
    assert "PTEN" not in load(mutations=CALLS, network="TP53,KRAS\nKRAS,PTEN\n").mutations


def test_a_network_of_entrez_ids_is_shown_in_symbols(load):
    cohort = load(mutations=CALLS, network="1,2\n2,4\n4,99\n")
    assert sorted(map(sorted, cohort.network.edges)) == [["99", "KMT2D"], ["KMT2D", "KRAS"], ["KRAS", "TP53"]]


def test_without_ncbis_table_the_account_or_an_error_says_so(load, counts, monkeypatch):
    def offline(name):
        raise DownloadError("it could not be downloaded.")

    monkeypatch.setattr(genes, "fetch", offline)
    assert "download" not in repr(load(mutations=CALLS).account)
    assert "download" not in repr(load(mutations=CALLS + "P1,ALR\n", gene_aliases=False).account)
    assert counts(load(mutations=CALLS + "P1,ALR\n"), "NOT checked")[0] == 1
    with pytest.raises(DownloadError):
        load(mutations=CALLS + "P1,ALR\n", gene_aliases=True)
    with pytest.raises(st.InputError, match=r"Almost no genes.*could not be downloaded"):
        load(mutations=CALLS, network="1,2\n2,3\n")


@pytest.mark.parametrize(
    ("keep", "kept"),
    [
        ("{smoker: no}", ["P1", "P3"]),
        ("{centre: ['007', '008'], grade: [2]}", ["P2"]),
        ("{grade: [1, 2]}", ["P1", "P2"]),
    ],
)
def test_keep(load, keep, kept):
    cohort = load(mutations=CALLS, survival=CLINICAL, keep=yaml.safe_load(keep))
    assert list(cohort.mutations.index) == kept
    assert {name for name, why in cohort.account.left_out if "keep" in why} == {"P1", "P2", "P3"} - set(kept)


@pytest.mark.parametrize("listed", [["p53", "KRAS", "BRAF"], "gene\nP53\nkras\nBRAF\n", "P53, KRAS, BRAF\n"])
def test_a_list_of_genes(load, counts, listed):
    cohort = load(mutations=CALLS, genes=listed)
    assert (sorted(cohort.mutations), len(cohort.mutations)) == (["KRAS", "TP53"], 3)
    assert counts(cohort, "`genes` list") == (1, "BRAF")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"survival": "id,time,event\nX1,100,1\nX2,400,1\n"}, "no ids in common.*P1, P2, P3.*X1, X2"),
        ({"survival": "id,time,event\nP1,100,0\nP2,200,0\nP9,400,1\n"}, "no deaths"),
        ({"survival": "id,time,event\nP1,,0\nP9,400,1\n"}, "None of the 3 patients"),
        ({"survival": None}, "set `survival`"),
        ({"network": "YAL1,YAL2\n"}, "Almost no genes are in the network: 0 of 3.*YAL1"),
        ({"genes": ["BRAF"]}, "none of BRAF"),
        ({"survival": CLINICAL, "keep": {"smoking": ["No"]}}, "no column 'smoking'.*Smoker"),
        ({"survival": CLINICAL, "keep": {"Smoker": ["No", "Yse"]}}, "nobody has 'Yse'"),
        ({"survival": CLINICAL, "keep": yaml.safe_load("{centre: [010]}")}, "in quotes"),
        ({"survival": CLINICAL, "keep": {"Smoker": ["Yes"], "grade": [1]}}, "nobody meets all"),
        (
            {
                "mutations": "001,TP53\n002,TP53\n003,TP53\n100,TP53\n",
                "survival": "id,time,event\n1,1,1\n2,1,1\n3,1,1\n100,400,1\n",
            },
            "leading zeros: 001 and 1",
        ),
    ],
)
def test_faults_are_named(load, options, message):
    with pytest.raises(st.InputError, match=message):
        load(**{"mutations": CALLS, **options})


@pytest.mark.usefixtures("load")
def test_new_patients_take_the_models_gene_names(write):
    calls = write("new.csv", "N1,p53\nN1,BRAF\nN2,KMT2D\n")
    cohort = load_new_patients(DataSpec(mutations=calls), ["TP53", "ALR", "KRAS"])
    assert sorted(cohort.mutations) == ["ALR", "BRAF", "TP53"]
    assert (cohort.survival.shape, len(cohort.network)) == ((0, 2), 0)
    spec = DataSpec(
        mutations=calls, survival=write("c.csv", "patient,site\nN1,a\nN2,b\n"), keep={"site": "b"}
    )
    assert list(load_new_patients(spec, ["KMT2D"]).mutations.index) == ["N2"]
