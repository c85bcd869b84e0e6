import pytest

import stratalyst as st

GMT = "Répair\tna\tBRCA1\tMLL3\t672\nGrowth\t\tegfr\tKRAS\n"
SETS = {"Répair": ["BRCA1", "MLL3", "672"], "Growth": ["egfr", "KRAS"]}


@pytest.mark.parametrize(
    "saved",
    [
        GMT.encode(),
        GMT.replace("\n", "\t\t\r\n\t\r\n").encode("utf-8-sig"),
        GMT.replace("Growth", '"Growth"').encode("utf-16"),
        (GMT * 2).strip().encode(),
    ],
)
def test_a_gmt_file_is_read_however_it_was_saved(saved, tmp_path):
    (tmp_path / "sets.gmt").write_bytes(saved)
    assert st.read_gene_sets(tmp_path / "sets.gmt") == SETS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GMT.replace("\t", ","), "line 1, is not a gene set"),
        (GMT + "Growth\tna\tMYC", "two different sets"),
        ("\n", "no gene set"),
    ],
)
def test_a_bad_file_stops_the_cohort_from_loading(text, message, tmp_path):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(st.InputError, match=message):
        st.load_cohort("demo", gene_sets=tmp_path / "sets.gmt")


def test_a_cohorts_sets_have_its_own_gene_names(named_cohort, tmp_path):
    assert "KRAS" in st.load_gene_sets(named_cohort("uterine"))["RTK-RAS"]
    (tmp_path / "sets.gmt").write_text(GMT, "utf-8")
    cohort = st.load_cohort("uterine", gene_sets=tmp_path / "sets.gmt")
    assert st.load_gene_sets(cohort) == {"Répair": ["BRCA1", "KMT2C"], "Growth": ["EGFR", "KRAS"]}
    assert str(tmp_path / "sets.gmt") in cohort.inputs and len(st.read_gene_sets("hallmark")) == 50
    assert st.load_gene_sets(st.load_cohort("demo", gene_sets="none")) == {}
