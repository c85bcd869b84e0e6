"""The named cohorts and real files. The figures are those of the papers and of the files' own records."""

import pandas as pd
import pytest

import stratalyst as st
from stratalyst.data.downloads import fetch
from stratalyst.data.load import load_data, load_new_patients
from stratalyst.data.spec import DataSpec


@pytest.mark.parametrize(
    ("name", "patients", "outcomes", "network", "published"),
    [
        ("ovarian", 356, 323, 7949, 325),
        ("lung", 530, 469, 7939, None),
        ("uterine", 248, 248, 2291, 247),
        ("bladder", 395, 394, 2291, 393),
        ("head_neck", 510, 509, 2291, 509),
        ("glioma", 511, 510, 2291, None),
    ],
)
def test_mutation_cohorts(named_cohort, name, patients, outcomes, network, published):
    cohort = named_cohort(name)
    assert (len(cohort.mutations), len(cohort.survival), len(cohort.network)) == (patients, outcomes, network)
    assert (None if cohort.reference is None else len(cohort.reference)) == published
    assert cohort.survival["age"].dropna().between(10, 95).all()
    assert "TP53" in cohort.network and cohort.credit


def test_ovarian_is_joined_on_entrez_ids(named_cohort):
    from scipy.io import loadmat

    cohort = named_cohort("ovarian")
    ids = loadmat(fetch("somatic_data_OV.mat"), squeeze_me=True)["gene_id_all"]
    nodes = set(pd.read_csv(fetch("HM90.txt"), sep="\t", header=None).stack())
    assert cohort.mutations.shape == (356, 9850)
    assert [gene in cohort.network for gene in cohort.mutations] == [gene in nodes for gene in ids]


def test_lung_names_keap1_as_missing_from_humannet(named_cohort, counts):
    assert "KEAP1" in counts(named_cohort("lung"), "the network lacks")[1]


@pytest.mark.parametrize(
    ("name", "genes", "classes"),
    [
        ("leukemia", 7129, {"ALL": 47, "AML": 25}),
        ("colon", 2000, {"tumour": 40, "normal": 22}),
        ("lymphoma", 4026, {"class 0": 23, "class 1": 22}),
        ("prostate", 6033, {"tumour": 52, "normal": 50}),
        ("srbct", 2308, {"EWS": 23, "RMS": 20, "NB": 12, "BL": 8}),
    ],
)
def test_expression_cohorts(named_cohort, name, genes, classes):
    cohort = named_cohort(name)
    assert cohort.expression.columns.nunique() == genes
    assert cohort.labels.value_counts().to_dict() == classes


def test_subsets_apply_to_named_cohorts():
    whole = st.load_cohort("demo")
    genes = list(whole.mutations.columns[:100])
    part = load_data(DataSpec(cohort="demo", keep={"stage": whole.survival["stage"].iloc[0]}, genes=genes))
    assert part.mutations.shape == ((whole.survival["stage"] == whole.survival["stage"].iloc[0]).sum(), 100)
    with pytest.raises(st.InputError, match="OS only"):
        load_data(DataSpec(cohort="demo", endpoint="PFI"))


@pytest.fixture
def real(formats):
    return lambda **fields: load_data(DataSpec(**fields).resolve(formats))


def test_leukaemia_maf(real):
    cohort = real(mutations="maf/tcga_laml.maf.gz", survival="maf/tcga_laml_annot.tsv")
    mutations = cohort.mutations
    assert (len(mutations), mutations.any(axis=1).sum()) == (193, 192)
    assert (mutations["FLT3"].sum(), mutations["DNMT3A"].sum()) == (52, 48)
    assert mutations.filter(items=cohort.network).any(axis=1).mean() >= 0.9


def test_cbioportal_study(real, formats):
    cohort = real(mutations="cbioportal/lung_nci_2022")
    assert (len(cohort.mutations), cohort.mutations.any(axis=1).sum()) == (232, 230)
    assert cohort.mutations["EGFR"].sum() == 66
    assert cohort.survival["time"]["NSLC-0001"] == pytest.approx(179.6 * 365.25 / 12)
    spec = DataSpec(mutations=formats / "cbioportal/lung_nci_2022", keep={"HISTOLOGY": ["Adenocarcinomas"]})
    assert len(load_new_patients(spec, cohort.network).mutations) == 189


def test_xena_with_tcga_cdr(real):
    cdr = fetch("TCGA-CDR-SupplementalTableS1.xlsx")
    cohort = real(mutations="xena/mc3_BLCA_mc3.txt.gz", survival=cdr, endpoint="PFI")
    assert (len(cohort.mutations), cohort.mutations["TP53"].sum()) == (411, 199)
    assert (cohort.endpoint, cohort.survival["event"].sum()) == ("PFI", 177)


def test_gsea_and_geo(real):
    gsea = real(expression="gsea/Leukemia_hgu95av2.gct", labels="gsea/Leukemia.cls")
    assert (gsea.expression.shape, list(gsea.labels.value_counts())) == ((48, 12564), [24, 24])
    geo = real(expression="geo/GSE7621_series_matrix.txt.gz")
    assert geo.labels.value_counts().to_dict() == {"Parkinson's Disease": 16, "Old Control": 9}
    with pytest.raises(st.InputError, match="no expression table"):
        real(expression="geo/GSE99709_series_matrix.txt.gz")


def test_a_gdc_export(formats):
    with pytest.warns(UserWarning, match="a negative time.*: 1 "):
        survival = st.read_survival(formats / "gdc/clinical_meso")
    assert (len(survival), survival["event"].sum()) == (84, 73)


def test_a_study_on_four_panels_keeps_only_genes_that_the_smallest_lists(real, named_cohort):
    cohort = real(mutations="cbioportal/prostate_msk_2024")
    assert len(cohort.mutations) == 2257
    assert {"TP53", "FOXA1", "SPOP", "PTEN", "APC", "KMT2C", "KMT2D", "CDK12", "AR"} <= set(cohort.mutations)
    # MSK-MET used the same smallest panel, in ten times as many patients.
    assert set(cohort.mutations) <= set(named_cohort("msk_met").mutations) and "KMT2B" not in cohort.mutations


def test_the_other_samples_load(real, formats):
    assert len(st.read_mutations(formats / "gdc")) == 2
    assert len(st.read_survival(formats / "xena/TCGA-LUAD.survival.tsv")) == 509
    assert st.read_network(formats / "networks/galFiltered.sif").has_edge("YKR026C", "YGL122C")
    yeast = "networks/4932.protein.physical.links.v12.0.txt.gz"
    assert st.read_network(formats / yeast).has_edge("COX1", "RCF1")
    with pytest.raises(st.InputError, match="Almost no genes"):
        real(mutations="cbioportal/lung_nci_2022", network=yeast)


def test_msk_met_has_the_genes_that_its_panels_share_under_one_name_each(named_cohort):
    cohort = named_cohort("msk_met")
    assert len(cohort.mutations) == len(cohort.survival) == 24_166 and 330 < cohort.mutations.shape[1] < 345
    assert "KMT2D" in cohort.mutations and not {"MLL2", "KMT2B"} & set(cohort.mutations)
    assert cohort.survival.time["P-0000004"] == pytest.approx(3.78 * 365.25 / 12)
    lung = st.load_cohort("msk_met", keep={"tumor_type": ["LUAD"]})
    assert len(lung.mutations) == 3801 and lung.known_classes is None


def test_known_classes_are_those_of_the_cohorts_own_patients(named_cohort):
    glioma = named_cohort("glioma")
    assert set(glioma.known_classes) == {"IDHmut-codel", "IDHmut-non-codel", "IDHwt"}
    assert glioma.mutations.IDH1[glioma.known_classes.index[glioma.known_classes == "IDHwt"]].mean() < 0.05
    assert named_cohort("lung").known_classes is None
