"""The named cohorts: public data sets, read as their papers used them, and the two simulations."""

from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pooch
from python_calamine import CalamineWorkbook

from stratalyst.data.cohort import ExpressionCohort, MutationCohort
from stratalyst.data.downloads import SOURCES, fetch
from stratalyst.data.spec import EXPRESSION_COHORTS, check_cohort

_CODES = {"lung": "LUAD", "uterine": "UCEC", "bladder": "BLCA", "head_neck": "HNSC"}


def load_cohort(name: str) -> MutationCohort | ExpressionCohort:
    """A public or simulated cohort by name. Its files are downloaded on first use."""
    if check_cohort(name) == "demo":
        from stratalyst.data.simulate import simulate_mutations

        return simulate_mutations()
    if name == "demo_expression":
        from stratalyst.data.simulate_expression import simulate_expression

        return simulate_expression()
    if name in EXPRESSION_COHORTS:
        return _expression(name)
    return _ovarian() if name == "ovarian" else _tcga(name)


def _edges(file: str) -> nx.Graph:
    edges = pd.read_csv(fetch(file), sep="\t", header=None, dtype=str, keep_default_na=False)
    return nx.from_pandas_edgelist(edges, 0, 1)


def _ovarian() -> MutationCohort:
    from scipy.io import loadmat

    mat = loadmat(fetch("somatic_data_OV.mat"), squeeze_me=True)
    mutations = pd.DataFrame(mat["gene_indiv_mat"], mat["sample_id"], mat["gene_id_symbol"], dtype=np.int8)
    mutations = mutations[mutations.sum(axis=1) >= 10]
    info = pd.read_csv(fetch("Homo_sapiens.gene_info.gz"), sep="\t", usecols=[1, 2], dtype=str)
    info = info[~info["Symbol"].isin(mutations.columns)].drop_duplicates("Symbol")
    names = dict(info.to_numpy()) | dict(zip(mat["gene_id_all"].astype(str), mutations.columns, strict=True))
    table = pd.read_csv(fetch("Hofree_OV_NBS_Results.csv"), index_col=0)
    table = table.loc[mutations.index.intersection(table.index)]
    known = table.dropna(subset=["Days_survival", "Vital_Status"])
    survival = pd.DataFrame({"time": known["Days_survival"], "event": known["Vital_Status"] == "deceased"})
    survival = survival.assign(age=known["Age"], stage=known["Stage"].str.upper())
    network = nx.relabel_nodes(_edges("HM90.txt"), names)
    return MutationCohort(mutations, survival, network, reference=table["HM90_K4_cluster"])


def _glioma_calls() -> pd.DataFrame:
    """The calls of a maftools object. Parsing it takes many seconds, so they are kept in the user's cache."""
    source = fetch("LGG.RDs")
    kept = Path(pooch.os_cache("stratalyst")) / f"LGG-{SOURCES['LGG.RDs']['sha256'][:12]}.csv.gz"
    with suppress(OSError, EOFError, ValueError):  # gzip's checksum exposes a half-written copy.
        return pd.read_csv(kept, dtype=str, keep_default_na=False)
    import rdata

    slot, tables = rdata.parser.parse_file(source, extension=".rds").object.attributes, []
    while slot is not None and slot.value:
        content, following = slot.value
        if rdata.conversion.convert(slot.tag) in ("data", "maf.silent"):
            places = {"sample": 8, "gene": 0, "effect": 4}
            columns = {name: content.value[place] for name, place in places.items()}
            tables.append(
                {n: rdata.conversion.convert(c, default_encoding="ascii") for n, c in columns.items()}
            )
        slot = following
    calls = pd.concat(map(pd.DataFrame, tables), ignore_index=True).astype(str)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        calls.to_csv(kept, index=False)
    return calls


def _tcga(name: str) -> MutationCohort:
    reference = None
    if name == "glioma":
        calls = _glioma_calls()
        calls = calls[calls["sample"].str[13:15] == "01"].assign(sample=calls["sample"].str[:12])
        patients = sorted(set(calls["sample"]))
        calls = calls[calls["effect"].str.contains("Mutation|Frame|_Site")]
    else:
        calls = pd.read_csv(fetch(f"{_CODES[name]}_sm_data.txt"), sep="\t", names=["sample", "gene"])
        patients = sorted(set(calls["sample"]))
        if name != "lung":
            file = fetch(f"CancerSubnetwork_{_CODES[name]}_cluster_assignments.csv")
            reference = pd.read_csv(file, header=None, index_col=0)[1]
    mutations = calls.groupby(["sample", "gene"]).size().unstack(fill_value=0).reindex(patients, fill_value=0)
    book = CalamineWorkbook.from_path(fetch("TCGA-CDR-SupplementalTableS1.xlsx"))
    header, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    table = pd.DataFrame(rows, columns=header).set_index("bcr_patient_barcode").reindex(patients)
    columns = {"OS.time": "time", "OS": "event", "age_at_initial_pathologic_diagnosis": "age"}
    survival = table[list(columns)].rename(columns=columns).apply(pd.to_numeric, errors="coerce")
    stages = table["ajcc_pathologic_tumor_stage"] + table["clinical_stage"]
    survival["stage"] = stages.str.extract(r"Stage (IV|I+)")[0]
    survival = survival.dropna(subset=["time", "event"]).astype({"event": bool})
    network = _edges("HumanNet90_Symbol.txt" if name == "lung" else "CancerSubnetwork.txt")
    return MutationCohort((mutations > 0).astype(np.int8), survival, network, reference=reference)


def _expression(name: str) -> ExpressionCohort:
    import rdata

    if name == "lymphoma":
        table = np.loadtxt(fetch("lymphoma.csv.gz"), delimiter=",")
        values, classes, genes = table[:, 1:], [f"class {code:.0f}" for code in table[:, 0]], None
    else:
        file = {"leukemia": "golub.RData", "colon": "Colon.rda", "srbct": "khan.RData"}.get(
            name, "prostate.RData"
        )
        data = rdata.read_rda(fetch(file), default_encoding="ascii")[Path(file).stem]
        data = {key.lower(): value for key, value in data.items()}
        values, classes = np.asarray(data["x"], float), list(data["y"])
        genes = data.get("gene.names", getattr(data["x"], "dim_1", None))
        if name in ("colon", "prostate"):
            classes = ["tumour" if code == max(classes) else "normal" for code in classes]
    names = pd.Series(
        [f"gene_{i + 1}" for i in range(values.shape[1])] if genes is None else np.asarray(genes)
    )
    repeat = names.groupby(names).cumcount() + 1
    names = names.where(repeat == 1, names + " (" + repeat.astype(str) + ")")
    samples = [f"sample_{i + 1:03}" for i in range(len(values))]
    return ExpressionCohort(
        pd.DataFrame(values, samples, list(names)), pd.Series(classes, samples, dtype=str)
    )
