"""The named cohorts' files, read as their papers used them and not yet matched."""

from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pooch

from stratalyst.data.cohort import Account, ExpressionCohort, MutationCohort
from stratalyst.data.downloads import SOURCES, fetch
from stratalyst.data.expression import unique_genes
from stratalyst.data.mutations import from_calls, read_profiles, with_every_role
from stratalyst.data.samples import Samples
from stratalyst.data.spec import DataSpec, Options
from stratalyst.data.survival import read_clinical
from stratalyst.errors import InputError

_TCGA_CODES = {"lung": "LUAD", "uterine": "UCEC", "bladder": "BLCA", "head_neck": "HNSC"}
_R_FILES = {
    "leukemia": "golub.RData",
    "colon": "Colon.rda",
    "prostate": "prostate.RData",
    "srbct": "khan.RData",
}
_OUTCOMES = "outcomes from TCGA-CDR (Liu et al. 2018)"
_CREDITS = {
    "ovarian": "TCGA, prepared by Hofree et al. 2013",
    **dict.fromkeys(_TCGA_CODES, f"TCGA, prepared by Huang et al. 2018; {_OUTCOMES}"),
    "glioma": f"TCGA MC3 (Ellrott et al. 2018), packaged by Mayakonda et al. 2018; {_OUTCOMES}",
    "leukemia": "Golub et al. 1999",
    "colon": "Alon et al. 1999",
    "lymphoma": "Alizadeh et al. 2000, prepared by Abeel et al.",
    "prostate": "Singh et al. 2002, prepared by Dettling and Bühlmann 2002",
    "srbct": "Khan et al. 2001",
}


def own_network(name: str | None) -> str | Path | None:
    """The network that a named cohort was published with. Hofree's HumanNet is in Entrez ids."""
    if name == "ovarian":
        return fetch("HM90.txt")
    return name and ("humannet" if name == "lung" else "cancer_subnetwork")


def mutation_cohort(spec: DataSpec) -> MutationCohort:
    """A named cohort with its whole clinical table. Only the simulation comes with its network."""
    name, account = str(spec.cohort), Account()
    if name in ("demo", "ovarian") and spec.endpoint != "OS":
        raise InputError(f"`endpoint`: the cohort {name!r} has OS only, not {spec.endpoint}.")
    if name == "demo":
        from stratalyst.data.simulate import simulate_mutations

        return simulate_mutations()
    outcomes = "Hofree_OV_NBS_Results.csv" if name == "ovarian" else "TCGA-CDR-SupplementalTableS1.xlsx"
    table = read_clinical(fetch(outcomes), Options(endpoint=spec.endpoint), account).table
    reference = None
    entrez: dict[str, str] = {}
    if name == "ovarian":
        mutations, entrez = _ovarian(account)
        reference = table.pop("HM90_K4_cluster").astype(int)
    elif name == "glioma":
        calls = with_every_role(_glioma_calls().astype("category"))
        account.count("Calls read", len(calls), "LGG.RDs")
        mutations = from_calls(calls, Options(), Samples(), None, account, name)[0]
    else:
        mutations = read_profiles(fetch(f"{_TCGA_CODES[name]}_sm_data.txt"), Options(), None, account)[0]
        if name != "lung":
            file = fetch(f"CancerSubnetwork_{_TCGA_CODES[name]}_cluster_assignments.csv")
            reference = pd.read_csv(file, names=["patient", "subtype"], index_col=0)["subtype"]
    return MutationCohort(
        mutations,
        table,
        nx.Graph(),
        spec.endpoint,
        reference,
        credit=_CREDITS[name],
        account=account,
        entrez=entrez,
    )


def _ovarian(account: Account) -> tuple[pd.DataFrame, dict[str, str]]:
    from scipy.io import loadmat

    mat = loadmat(fetch("somatic_data_OV.mat"), squeeze_me=True)
    mutations = pd.DataFrame(mat["gene_indiv_mat"], mat["sample_id"], mat["gene_id_symbol"], dtype=np.int8)
    enough = mutations.sum(axis=1) >= 10
    account.count("Samples read", len(mutations), "somatic_data_OV.mat")
    account.leave_out(mutations.index[~enough], "fewer than 10 mutated genes, as in Hofree et al.")
    return mutations[enough], dict(zip(mutations.columns, map(str, mat["gene_id_all"]), strict=True))


def _glioma_calls() -> pd.DataFrame:
    """The calls of a maftools object. Parsing it takes many seconds, so they are kept in the user's cache."""
    source = fetch("LGG.RDs")
    kept = Path(pooch.os_cache("stratalyst")) / f"LGG-{SOURCES['LGG.RDs']['sha256'][:12]}-calls.csv.gz"
    with suppress(OSError, EOFError, ValueError):  # gzip's checksum exposes a half-written copy.
        return pd.read_csv(kept, dtype=str, keep_default_na=False)
    import rdata

    # Converting only three columns of two slots halves the time. The checksum pins their places.
    slot, tables = rdata.parser.parse_file(source, extension=".rds").object.attributes, []
    while slot is not None and slot.tag is not None:
        content, following = slot.value
        if rdata.conversion.convert(slot.tag) in ("data", "maf.silent"):
            columns = {"sample": content.value[8], "gene": content.value[0], "class": content.value[4]}
            tables.append(
                {n: rdata.conversion.convert(c, default_encoding="ascii") for n, c in columns.items()}
            )
        slot = following
    calls = pd.concat(map(pd.DataFrame, tables), ignore_index=True).astype(str)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        calls.to_csv(kept, index=False)
    return calls


def expression_cohort(name: str) -> ExpressionCohort:
    if name == "demo_expression":
        from stratalyst.data.simulate_expression import simulate_expression

        return simulate_expression()
    if name == "lymphoma":
        table = np.loadtxt(fetch("lymphoma.csv.gz"), delimiter=",")
        values, classes, genes = table[:, 1:], [f"class {code:.0f}" for code in table[:, 0]], None
    else:
        import rdata

        path = fetch(_R_FILES[name])
        data = {k.lower(): v for k, v in rdata.read_rda(path, default_encoding="ascii")[path.stem].items()}
        values, classes = np.asarray(data["x"], float), list(data["y"])
        genes = data.get("gene.names", getattr(data["x"], "dim_1", None))
        if name in ("colon", "prostate"):  # Both give tumours the higher of two codes.
            classes = ["tumour" if code == max(classes) else "normal" for code in classes]
    account = Account()
    account.count("Samples read", len(values))
    account.count("Genes read", values.shape[1])
    names = [f"gene_{i + 1}" for i in range(values.shape[1])] if genes is None else np.asarray(genes).tolist()
    samples = [f"sample_{i + 1:03}" for i in range(len(values))]
    expression = pd.DataFrame(values, samples, unique_genes(names, account))
    return ExpressionCohort(
        expression, pd.Series(classes, samples, dtype=str), credit=_CREDITS[name], account=account
    )
