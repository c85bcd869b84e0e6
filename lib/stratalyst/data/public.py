"""The named mutation cohorts' files, read as their papers used them and not yet matched."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.data.calls import with_every_role
from stratalyst.data.clinical import typed
from stratalyst.data.cohort import Account, MutationCohort
from stratalyst.data.downloads import DownloadError, fetch
from stratalyst.data.mutations import from_calls, read_profiles
from stratalyst.data.outcome_values import DAYS
from stratalyst.data.panels import Panels, find_panels
from stratalyst.data.r_cohorts import glioma_calls, msk_calls, msk_patients
from stratalyst.data.samples import Samples
from stratalyst.data.spec import DataSpec, Options
from stratalyst.data.survival import read_clinical
from stratalyst.errors import InputError

_TCGA_CODES = {"lung": "LUAD", "uterine": "UCEC", "bladder": "BLCA", "head_neck": "HNSC"}
_WITH_CLASSES = ("glioma", "uterine", "head_neck")
_MSK_RENAMED = {"MLL": "KMT2A", "MLL2": "KMT2D", "MLL3": "KMT2C", "MLL4": "KMT2B", "MYCL1": "MYCL"}
"""MSK-MET has these genes under both names."""
_OUTCOMES = "outcomes from TCGA-CDR (Liu et al. 2018)"
_HUANG = f"in TCGA, prepared by Huang et al. 2018; {_OUTCOMES}"
_CREDITS = {
    "ovarian": "serous ovarian cancer in TCGA, prepared by Hofree et al. 2013",
    "lung": f"lung adenocarcinoma {_HUANG}",
    "uterine": f"endometrial carcinoma {_HUANG}",
    "bladder": f"urothelial bladder carcinoma {_HUANG}",
    "head_neck": f"head and neck squamous cell carcinoma {_HUANG}",
    "glioma": f"lower-grade glioma in TCGA MC3 (Ellrott et al. 2018), packaged by Mayakonda et al. 2018; {_OUTCOMES}",
    "msk_met": "MSK-MET, Nguyen et al. 2022, prepared by the INCOMMON package",
}


def own_network(name: str | None) -> str | Path | None:
    """The network that a named cohort was published with. Hofree's HumanNet is in Entrez ids."""
    if name == "ovarian":
        return fetch("HM90.txt")
    return name and ("humannet" if name == "lung" else "cancer_subnetwork")


def mutation_cohort(spec: DataSpec) -> tuple[MutationCohort, Panels | None]:
    """A named cohort with its whole clinical table, and any gene panels. Only the simulation comes with its network."""
    name, account = str(spec.cohort), Account()
    if name in ("demo", "ovarian", "msk_met") and spec.endpoint != "OS":
        raise InputError(f"`endpoint`: the cohort {name!r} has OS only, not {spec.endpoint}.")
    if name == "demo":
        from stratalyst.data.simulate import simulate_mutations

        return simulate_mutations(), None
    if name == "msk_met":
        return _msk_met(account)
    outcomes = "Hofree_OV_NBS_Results.csv" if name == "ovarian" else "TCGA-CDR-SupplementalTableS1.xlsx"
    table = read_clinical(fetch(outcomes), Options(endpoint=spec.endpoint), account).table
    reference = variants = None
    entrez: dict[str, str] = {}
    if name == "ovarian":
        mutations, entrez = _ovarian(account)
        reference = table.pop("HM90_K4_cluster").astype(int)
    elif name == "glioma":
        calls = with_every_role(glioma_calls().astype("category"))
        account.count("Calls read", len(calls), "LGG.RDs")
        profiles = from_calls(calls, Options(), Samples(), None, account, name)
        mutations, variants = profiles.mutations, profiles.variants
    else:
        file = fetch(f"{_TCGA_CODES[name]}_sm_data.txt")
        mutations = read_profiles(file, Options(), None, account).mutations
        if name != "lung":
            file = fetch(f"CancerSubnetwork_{_TCGA_CODES[name]}_cluster_assignments.csv")
            reference = pd.read_csv(file, names=["patient", "subtype"], index_col=0)["subtype"]
    cohort = MutationCohort(
        mutations,
        table,
        nx.Graph(),
        spec.endpoint,
        reference,
        known_classes=_tcga_classes(mutations.index, account) if name in _WITH_CLASSES else None,
        credit=_CREDITS[name],
        account=account,
        entrez=entrez,
        variants=variants,
    )
    return cohort, None


def _ovarian(account: Account) -> tuple[pd.DataFrame, dict[str, str]]:
    from scipy.io import loadmat

    mat = loadmat(fetch("somatic_data_OV.mat"), squeeze_me=True)
    mutations = pd.DataFrame(mat["gene_indiv_mat"], mat["sample_id"], mat["gene_id_symbol"], dtype=np.int8)
    enough = mutations.sum(axis=1) >= 10
    account.count("Samples read", len(mutations), "somatic_data_OV.mat")
    account.leave_out(mutations.index[~enough], "fewer than 10 mutated genes, as in Hofree et al.")
    return mutations[enough], dict(zip(mutations.columns, map(str, mat["gene_id_all"]), strict=True))


def _tcga_classes(patients: pd.Index, account: Account) -> pd.Series | None:
    """The PanCancer Atlas's molecular classes. They only describe, so a cohort loads without them."""
    try:
        table = pd.read_csv(fetch("sample_freeze.tsv"), sep="\t", index_col="PATIENT_BARCODE")
    except DownloadError:
        account.count("Known classes NOT read", 0, "sample_freeze.tsv could not be downloaded")
        return None
    return table["SUBTYPE"].reindex(patients).dropna()


def _msk_met(account: Account) -> tuple[MutationCohort, Panels | None]:
    patients, calls = msk_patients().set_index("sample"), msk_calls()
    called = pd.Index(calls["sample"].unique()).sort_values()
    account.count("Calls read", len(calls), "MSK_genomic_data.rda")
    account.count("Calls with no gene, dropped", (calls["gene"] == "").sum())
    calls = calls[calls["gene"] != ""].replace({"gene": _MSK_RENAMED}).drop_duplicates()

    months = pd.to_numeric(patients["OS_MONTHS"])
    followed = called[called.isin(patients.index[months > 0])]
    account.leave_out(called.difference(followed), "no positive survival time")
    ones = calls.assign(mutated=np.int8(1)).set_index(["sample", "gene"])["mutated"]
    mutations = ones.unstack(fill_value=0)
    mutations = mutations.reindex(called, fill_value=0).rename_axis(columns=None)
    panels = find_panels(patients["GENE_PANEL"].reindex(called), mutations, Options())

    table = typed(patients.drop(called.difference(followed), errors="ignore").replace("", None))
    table.insert(0, "event", table.pop("OS_STATUS"))
    table.insert(0, "time", table.pop("OS_MONTHS") * DAYS["months"])
    cohort = MutationCohort(
        mutations.loc[followed],
        table.assign(age=table["AGE_AT_SEQUENCING"]),
        nx.Graph(),
        known_classes=table["SUBTYPE_ABBREVIATION"].dropna(),
        credit=_CREDITS["msk_met"],
        account=account,
    )
    return cohort, panels
