"""A frozen signature on a study that had no part in it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from stratalyst.errors import InputError
from stratalyst.selection.auc import AUC, pooled_auc, with_interval
from stratalyst.selection.design import Design
from stratalyst.selection.inputs import check_samples, per_sample
from stratalyst.selection.logs import logged
from stratalyst.selection.moderated import Units, moderated_test
from stratalyst.selection.new_values import MIN_TO_RECENTRE
from stratalyst.selection.replicates import also_in
from stratalyst.selection.scaling import fill_missing
from stratalyst.selection.signature import Signature
from stratalyst.selection.tables import gene_table
from stratalyst.selection.verdict import confounded


@dataclass
class SecondStudy:
    verdict: str
    auc: AUC | None = None
    """None, and the tables empty, if the signature could not be tested."""
    genes: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    """The signature's genes that were found, as they differ there, and whether each has the ``same_sign``."""
    assigned: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)


def check_signature(
    signature: Signature,
    X: pd.DataFrame,
    y: Any,
    training: pd.DataFrame,
    *,
    groups: Any = None,
    covariates: Any = None,
) -> SecondStudy:
    """The AUC of a fitted ``signature`` on another study, and how many of its genes recur there.

    X needs the training genes' names, which `match_expression` gives it, and y the training classes'. Each gene is
    recentred on the second study's own samples, without their labels. Samples that are also in ``training``, under
    any id, are left out. ``groups`` and ``covariates`` are the second study's.
    """
    frozen, notes = signature.classifier_, ["Independent study:"]
    labels = _as_trained(pd.Series(per_sample(y, X, len(X), "label"), X.index), frozen.classes)
    if not len(frozen.genes):
        return SecondStudy("Independent study: not used, as there is no signature to test.")
    repeated = also_in(X, training)
    reasons = {"also in the training study": repeated, "of other classes": labels.isna() & ~repeated}
    notes += [f"{who.sum()} samples are {why}, and left out." for why, who in reasons.items() if who.any()]
    kept = labels.notna().to_numpy() & ~repeated
    recentre = kept.sum() >= MIN_TO_RECENTRE
    try:
        if not kept.any():
            raise InputError("None remains.")
        X, labels = X[kept], labels[kept]
        notes.append(frozen.describe_samples(X, recentre=recentre))
        samples = check_samples(X, labels)
    except InputError as error:
        return SecondStudy(" ".join([*notes, f"The signature was not tested. {error}"]))
    design = Design.of(samples, X, groups, covariates)
    if coinciding := design.coinciding(samples.classes):
        return SecondStudy(" ".join([*notes, confounded(coinciding)]))

    places = pd.Index(frozen.classes).get_indexer(samples.class_names)
    scores = frozen.discriminant.scores(frozen.values_of(X, recentre))[samples.rows][:, places]
    value = pooled_auc(scores, samples.classes, design.strata())
    auc = with_interval(value, samples.classes, design.strata(), design.patients)

    logs = fill_missing(logged(samples.values))
    tests = moderated_test(Units.of(logs, samples.classes, design))
    columns = X.columns.get_indexer(pd.Index(frozen.genes))
    trained = frozen.discriminant.means[places][:, columns >= 0]
    columns = columns[columns >= 0]
    genes = gene_table(tests, X.columns, samples.classes, samples.class_names).iloc[columns]
    agreement = ((trained - trained.mean(axis=0)) * tests.effects[:, columns]).sum(axis=0)
    genes = genes.drop(columns="q_value").assign(same_sign=agreement > 0).reset_index(drop=True)

    outcome = "carries over" if auc.low > 0.5 else "is not shown to carry over"
    if auc.high < 0.5:
        outcome += ": it is reversed, so check the labels"
    alike = f" among those alike in {' and '.join(map(str, design.covariates))}" if design.terms.size else ""
    finding = (
        f"the signature {outcome}. Its AUC on {len(X):,} samples is {auc}{alike}. Of {len(genes)} genes, "
        f"{genes.same_sign.sum()} differ with the same sign, where chance gives half; "
        f"{(genes.same_sign & (genes.p_value <= 0.05)).sum()} of them at p ≤ 0.05."
    )
    assigned = frozen.assign(X, recentre=recentre).drop(columns="evidence").assign(label=labels)
    return SecondStudy(" ".join([notes[0], finding, *notes[1:]]), auc, genes, assigned)


def _as_trained(labels: pd.Series, classes: np.ndarray) -> pd.Series:
    """The labels as the training study spelt them, and NaN for a class that it did not have."""
    known = labels.astype(str).str.casefold().map({str(name).casefold(): name for name in classes})
    if known.nunique() < 2:
        raise InputError(
            f"The independent study's classes are {', '.join(sorted(set(map(str, labels)))[:10])}, and the "
            f"signature's are {', '.join(map(str, classes))}. Give them the same names, or set its `label_column`."
        )
    return known
