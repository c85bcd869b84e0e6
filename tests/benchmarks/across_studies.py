"""Between TCGA's exomes and MSK-MET's panels: independent tests, new patients on another assay, and references.

python tests/benchmarks/across_studies.py [independent | panels | reference | null | sample]
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from lifelines.utils import concordance_index

import stratalyst as st
from stratalyst.evaluation.reproducibility import mean_rand_index
from stratalyst.subtyping.network import GeneNetwork

PAIRS = {
    "lung": "LUAD",
    "uterine": "UCEC",
    "bladder": "BLCA",
}  # Codes in capitals are MSK-MET's tumour types.
COUNTERPART = PAIRS | {code: name for name, code in PAIRS.items()}
WRONG = dict(lung="UCEC", uterine="BLCA", bladder="LUAD", LUAD="bladder", UCEC="lung", BLCA="uterine")


def keys(name):
    return {"cohort": "msk_met", "keep": {"tumor_type": [name]}} if name.isupper() else {"cohort": name}


def load(name):
    return st.load_cohort(**keys(name), network="cancer_subnetwork")


def harrell(risk, survival):
    return concordance_index(survival.time, -risk[survival.index], survival.event)


def independent():
    """As the named sets `lung_to_msk` and so on, beside TP53 alone on the same patients."""
    rows = {}
    for name, code in PAIRS.items():
        ours = load(name)
        theirs = st.load_beside(ours, **keys(code))
        model = st.GuidedClustering(ours.network, random_state=0).fit(ours.mutations, ours.survival)
        tested = st.evaluation.check_independent(
            model, theirs.mutations, theirs.survival, ours.mutations, ours.survival
        )
        print(
            name,
            tested.concordance.round(3).to_string(),
            f"Markers that recur: {tested.markers.recurs.mean():.2f}",
            sep="\n",
        )
        scored = theirs.survival[tested.assigned.subtype != -1]
        rows[name] = [*tested.concordance.concordance, harrell(theirs.mutations.TP53, scored)]
    table = pd.DataFrame(rows, ["subtypes", "risk score", "best single gene", "TP53"])
    print(table.assign(mean=table.mean(axis=1)).round(4))


def panels():
    """Exomes seen through a panel, in five folds. No result depends on the other patients in the call."""
    for name in ("bladder", "lung", "uterine", "glioma"):
        cohort, rows = load(name), []
        X = cohort.mutations
        lists = {"400 commonest": X.sum().nlargest(400).index, "MSK-IMPACT": load("BLCA").mutations.columns}
        for held_out in (np.random.default_rng(0).permutation(len(X)) % 5 == fold for fold in range(5)):
            model = st.GuidedClustering(cohort.network, random_state=0).fit(X[~held_out], cohort.survival)
            whole = model.assigner_.assign(X[held_out])
            found = {
                "exome: another assay": whole.flag.str.startswith("another"),
                "exome: any flag": whole.flag != "",
            }
            for title, genes in lists.items():
                seen = X.loc[held_out, X.columns.isin(genes)]
                blind = pd.concat(model.assigner_.assign(seen[row : row + 1]) for row in range(len(seen)))
                told = model.assigner_.assign(seen, sequenced=genes)
                found[f"{title}: changed"] = blind.subtype != whole.subtype
                found[f"{title}: changed with no flag"] = found[f"{title}: changed"] & (blind.flag == "")
                found[f"{title}, declared: no subtype"] = told.subtype == -1
                found[f"{title}, declared: changed"] = (told.subtype != whole.subtype) & (told.subtype != -1)
            rows.append(pd.DataFrame(found))
        print(name, pd.concat(rows).mean().round(3).to_string(), sep="\n", flush=True)


def reference_for(cohort, other):
    return other and st.as_reference(st.load_beside(cohort, **keys(other)), cohort)


def ten_draws(name, other):
    """Models of 100 patients, scored on the rest of their cohort, of at most 1,200."""
    cohort, rows, labelings = load(name), [], []
    reference = reference_for(cohort, other)
    X = cohort.mutations.loc[cohort.survival.index]
    X = X.sample(1200, random_state=0) if len(X) > 1200 else X
    network, k = GeneNetwork.of(cohort.network), 4 if name in ("uterine", "UCEC") else 3
    for draw in range(10):
        training = np.random.default_rng(draw).permutation(len(X)) < 100
        model = st.GuidedClustering(network, k, catalysts_from=reference, random_state=0)
        st.evaluation.fit_rival(model, X[training], cohort.survival)
        subtypes = pd.Series(model.assigner_.subtypes[model.predict(X)], X.index)
        others, row = cohort.survival.loc[X.index[~training]], {}
        if name in ("uterine", "UCEC"):  # The others' classes, where there are any, are sites.
            row["known"] = st.evaluation.agreement(subtypes[~training], cohort.known_classes)
        row["used"] = float(bool(reference) and reference.suits(X[training]))
        rows.append(row | {"score": harrell(model.risk(X), others), "subtypes": harrell(subtypes, others)})
        labelings.append(subtypes)
    return {**pd.DataFrame(rows).mean(), "between draws": mean_rand_index(np.array(labelings))}


def reference():
    for title, others in {
        "alone": dict.fromkeys(COUNTERPART),
        "reference": COUNTERPART,
        "wrong cancer": WRONG,
    }.items():
        table = pd.DataFrame(
            Parallel(-1)(delayed(ten_draws)(*pair) for pair in others.items()), list(others)
        ).T
        print(
            title, table.assign(mean=table.mean(axis=1)).round(3).to_string(na_rep=""), sep="\n", flush=True
        )


def shuffled(seeds):
    cohort, found = load("BLCA"), []
    reference = reference_for(cohort, "bladder")
    network = GeneNetwork.of(cohort.network)
    for seed in seeds:
        X = cohort.mutations.sample(100, random_state=seed)
        survival = cohort.survival.sample(100, random_state=1000 + seed).set_axis(X.index)[["time", "event"]]
        model = st.GuidedClustering(network, 3, catalysts_from=reference, random_state=0)
        checked = st.validate(model, X, survival, 3, 39, seed, 1, rivals=[st.NBS(network, 2, 1)])
        found.append([checked.p_value <= 0.05, checked.risk_p_value <= 0.05])
    return np.sum(found, axis=0)


def null():
    fired = sum(Parallel(-1)(delayed(shuffled)(seeds) for seeds in (range(200), range(200, 400))))
    print(
        f"Of 400 cohorts with unrelated outcomes and a true reference, the tests pass subtypes and score in {fired}"
    )


def sample():
    """What NBS loses, as a rival on MSK-MET's lung cancers, by clustering only a sample."""
    cohort = load("LUAD")
    for most in (1000, 5000):
        nbs = st.NBS(cohort.network, 3, max_patients=most, early_stop=True, random_state=0)
        print(f"At most {most} patients", st.validate(nbs, cohort.mutations, cohort.survival, 5, 0), sep="\n")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["independent", "panels", "reference", "null", "sample"]:
        globals()[part]()
