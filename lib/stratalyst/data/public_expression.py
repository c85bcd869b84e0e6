"""The named cohorts of expression, as their sources hold them."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.downloads import fetch
from stratalyst.data.expression import unique_genes
from stratalyst.data.outcome_values import DAYS
from stratalyst.data.simulate_expression import simulate_expression, simulate_subtypes

_R_FILES = {
    "leukemia": "golub.RData",
    "colon": "Colon.rda",
    "prostate": "prostate.RData",
    "srbct": "khan.RData",
}
_GLIOVIS = "prepared by GlioVis, Bowman et al. 2017 (CC BY-NC 4.0)"
_CREDITS = {
    "leukemia": "acute leukaemia, Golub et al. 1999",
    "colon": "colon tumours and normal colon, Alon et al. 1999",
    "lymphoma": "diffuse large B-cell lymphoma, Alizadeh et al. 2000, prepared by Abeel et al.",
    "prostate": "prostate tumours and normal prostate, Singh et al. 2002, prepared by Dettling and Bühlmann 2002",
    "srbct": "small round blue cell tumours, Khan et al. 2001",
    "freije": f"high-grade glioma, Freije et al. 2004, {_GLIOVIS}",
    "phillips": f"high-grade glioma, Phillips et al. 2006, {_GLIOVIS}",
    "scanb": "breast cancer, SCAN-B (GSE96058), as subset by the cosinet package",
    "vdx": "breast cancer, Wang et al. 2005 and Minn et al. 2007, as subset by the genefu package",
}
_ER = {0: "ER negative", 1: "ER positive"}

Parts = tuple[pd.DataFrame, pd.Series, pd.DataFrame]
"""Samples by genes, their classes, and what else is known of them."""


def expression_cohort(name: str) -> ExpressionCohort:
    if name == "demo_expression":
        return simulate_expression()
    if name == "demo_subtypes":
        return simulate_subtypes()
    account = Account()
    read = {"freije": _glioma, "phillips": _glioma, "scanb": _scanb, "vdx": _vdx}.get(name, _classic)
    values, labels, info = read(name, account)
    samples = pd.Index(list(map(str, values.index)))
    genes = unique_genes(list(map(str, values.columns)), account)
    info = info.set_axis(samples).rename(columns=str)
    return ExpressionCohort(
        pd.DataFrame(values.to_numpy(float), samples, genes),
        pd.Series(list(labels), samples, dtype=str),
        sample_info=info,
        known_classes=info.get("pam50", info.get("histology")),
        credit=_CREDITS[name],
        account=account,
    )


def _classic(name: str, account: Account) -> Parts:
    if name == "lymphoma":
        table = np.loadtxt(fetch("lymphoma.csv.gz"), delimiter=",")
        values, classes, genes = table[:, 1:], [f"class {code:.0f}" for code in table[:, 0]], None
    else:
        held = _r_objects(_R_FILES[name])[Path(_R_FILES[name]).stem]
        data = {key.lower(): value for key, value in held.items()}
        values, classes = np.asarray(data["x"], float), list(data["y"])
        genes = data.get("gene.names", getattr(data["x"], "dim_1", None))
        if name in ("colon", "prostate"):  # Both give tumours the higher of two codes.
            classes = ["tumour" if code == max(classes) else "normal" for code in classes]
    names = [f"gene_{i + 1}" for i in range(values.shape[1])] if genes is None else np.asarray(genes).tolist()
    samples = [f"sample_{i + 1:03}" for i in range(len(values))]
    frame = _counted(pd.DataFrame(values, samples, names), account)
    return frame, pd.Series(classes), pd.DataFrame(index=samples)


def _glioma(name: str, account: Account) -> Parts:
    import rdata

    held = rdata.read_rds(fetch(f"{name.title()}.Rds"), default_encoding="ascii")
    values, clinical = _counted(held["expr"].iloc[:, 8:], account), held["pData"].astype(object)
    values = values.rename(columns=lambda gene: gene.replace(".", "-"))  # R has made HLA.DRA of HLA-DRA.
    primary = (clinical["Recurrence"] != "Recurrent").to_numpy()
    account.leave_out(list(map(str, values.index[~primary])), "a recurrent tumour")
    info = pd.DataFrame(
        {"age": pd.to_numeric(clinical["Age"]), "sex": clinical["Gender"], "histology": clinical["Histology"]}
    )
    info["time"] = pd.to_numeric(clinical["survival"]) * DAYS["months"]
    info["event"] = pd.to_numeric(clinical["status"]).astype(float)
    return values[primary], "grade " + clinical["Grade"][primary], info[primary]


def _scanb(name: str, account: Account) -> Parts:
    values = _counted(_r_objects("exprBC.rda")["exprBC"].to_pandas().T, account)
    clinical = _r_objects("samplesBC.rda")["samplesBC"].set_index("title").loc[values.index]
    info = clinical[["nhg", "pam50_subtype"]].astype(object).set_axis(["grade", "pam50"], axis=1)
    info = info.assign(time=clinical["overall_survival_days"], event=clinical["overall_survival_event"])
    return values, clinical["er_status"].astype(int).map(_ER), info.assign(age=clinical["age_at_diagnosis"])


def _vdx(name: str, account: Account) -> Parts:
    held = _r_objects("vdxs.rda")
    probes, clinical = _counted(held["data.vdxs"].to_pandas(), account), held["demo.vdxs"]
    symbols = held["annot.vdxs"]["NCBI.gene.symbol"].astype(object)
    account.count("Probes with no gene symbol, dropped", symbols.isna().sum())
    account.count("Genes, each the mean of its probes", symbols.nunique())
    values = probes.T.groupby(symbols).mean().T
    return values, clinical["er"].map(_ER), clinical[["age", "grade"]].astype(float)


def _counted(values: pd.DataFrame, account: Account) -> pd.DataFrame:
    account.count("Samples read", len(values))
    account.count("Genes read", values.shape[1])
    return values


def _r_objects(file: str) -> dict[str, Any]:
    import rdata

    return rdata.read_rda(fetch(file), default_encoding="ascii")
