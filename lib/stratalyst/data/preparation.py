"""Make an expression cohort ready for selection. No step here looks at the labels' relation to the values."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stratalyst.data.cells import few
from stratalyst.data.clinical import kept_by
from stratalyst.data.cohort import ExpressionCohort
from stratalyst.data.expression import unnumbered
from stratalyst.data.genes import GeneMatcher, gene_list, note_dates
from stratalyst.data.labels import read_annotation
from stratalyst.data.matching import check_events, classes_among, counted_outcomes
from stratalyst.data.scale import on_one_scale
from stratalyst.data.spec import DataSpec
from stratalyst.data.tables import column_named
from stratalyst.errors import InputError
from stratalyst.reading import set_reading


def prepare(cohort: ExpressionCohort, spec: DataSpec, holds: str) -> ExpressionCohort:
    """Apply ``keep``, ``transform``, ``annotation`` and ``genes``, and drop what carries no information."""
    values, labels, symbols, account = cohort.expression, cohort.labels, cohort.symbols, cohort.account
    info = cohort.sample_info.reindex(labels.index)
    if spec.keep:
        labels = labels[kept_by(info.assign(label=labels), spec.keep, account)]
    for_subtypes = spec.kind != "expression"
    if not for_subtypes:
        account.leave_out(labels.index[labels.isna()], "no label")
        labels = labels.dropna()
        _check_classes(labels)
    # Depth is measured on all genes, so the transform comes before any of them are dropped.
    values = on_one_scale(values.loc[labels.index], holds, spec, account)
    reading = values.attrs | {
        "gene_aliases": False if cohort.planted else spec.gene_aliases,
        "genes_read": cohort.expression.shape[1],
        "repeated": sorted(set(unnumbered(values.columns)[unnumbered(values.columns) != values.columns])),
    }
    if spec.annotation:
        symbols = read_annotation(spec.annotation, cohort.expression.columns, spec)
        account.count("Probes with a gene symbol", symbols.notna().sum(), spec.annotation.name)
        note_dates(symbols.dropna().unique(), account)
    if symbols is not None:
        symbols = symbols.replace("", None).fillna(symbols.index.to_series())
    if spec.genes is not None:
        matcher = GeneMatcher(False if cohort.planted else spec.gene_aliases, {}, account)
        values = values.loc[:, _listed(values.columns, symbols, gene_list(spec.genes), matcher)]
    if for_subtypes and symbols is not None:  # A subtype's model and markers go by symbol.
        values, symbols = values.T.groupby(symbols, sort=False).mean().T.rename_axis(columns=None), None
        account.count("Genes, each the mean of its probes", values.shape[1])

    numbers = values.to_numpy()
    varies = np.fmax.reduce(numbers) > np.fmin.reduce(numbers)
    account.count("Constant or empty genes, dropped", (~varies).sum(), few(values.columns[~varies]))
    if not varies.any():
        raise InputError("No gene varies between the samples.")
    values = values if varies.all() else values.loc[:, varies]
    gaps = values.isna().sum()
    detail = f"in {(gaps > 0).sum():,} genes; filled from the training samples of each split"
    account.count("Missing values", gaps.sum(), detail if gaps.any() else "")
    classes = [f"{name} ({n})" for name, n in labels.value_counts().sort_index().items()]
    named = f"{labels.name}: " if labels.name else ""
    account.count("Samples in the cohort", len(labels), named + few(classes, 12))
    account.count("Genes in the cohort", values.shape[1])
    groups = None if cohort.groups is None else cohort.groups[labels.index]
    if groups is not None:
        account.count("Patients, whose samples stay together", groups.nunique())
    symbols = None if symbols is None else symbols[values.columns]
    info = info.loc[labels.index].drop(columns=[] if for_subtypes else [labels.name], errors="ignore")
    if spec.batch_column:
        column = column_named(list(info), spec.batch_column, "batch_column", "the samples' table")
        info = info.rename(columns={column: f"{column} (batch)"})
    set_reading(values, reading)
    if for_subtypes:
        check_events(counted_outcomes(info, info.index, spec.endpoint, account), len(info), spec.endpoint)
    cohort = replace(cohort, known_classes=classes_among(cohort.known_classes, labels.index))
    return replace(cohort, expression=values, labels=labels, groups=groups, symbols=symbols, sample_info=info)


def _check_classes(labels: pd.Series) -> None:
    sizes = labels.value_counts()
    if len(sizes) < 2:
        held = f"only one class, {sizes.index[0]!r}" if len(sizes) else "no class"
        raise InputError(f"The labels have {held}, and two are needed. Check `label_column` and `keep`.")
    if len(lone := sizes.index[sizes == 1]):
        raise InputError(
            f"The class {lone[0]!r} has only one sample, {labels.index[labels == lone[0]][0]}, so it cannot "
            f"be both learnt and tested. Correct the label, or list the classes to use, as in "
            f"`keep: {{label: [{few(sizes.index[sizes > 1], 10)}]}}`. Classes of one: {few(lone)}."
        )


def _listed(
    columns: pd.Index, symbols: pd.Series | None, genes: list[str], matcher: GeneMatcher
) -> list[bool]:
    """Which columns the ``genes`` list names, by their own name or by any of their symbols."""
    names = [{column, column.rsplit(" (", 1)[0]} for column in columns]
    if symbols is not None:
        for own, symbol in zip(names, symbols[columns], strict=True):
            own.update(part.strip() for part in symbol.split("///"))
    wanted = matcher.listed(genes, sorted(set().union(*names)))
    return [bool(own & wanted) for own in names]
