"""Expression that is to meet a signature: on the training scale, and under the training genes' names."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.expression import MATRIX_HEADINGS, read_samples_by_genes, symbols_in, unnumbered
from stratalyst.data.genes import GeneMatcher
from stratalyst.data.in_memory import open_table
from stratalyst.data.labels import read_annotation
from stratalyst.data.layout import InMemory
from stratalyst.data.public_expression import expression_cohort
from stratalyst.data.scale import logged_counts_base, on_one_scale
from stratalyst.data.spec import DataSpec
from stratalyst.errors import InputError
from stratalyst.reading import reading_of


def match_expression(cohort: ExpressionCohort, training: ExpressionCohort) -> ExpressionCohort:
    """The ``cohort`` with the genes that it shares with ``training``, under their names there.

    A gene is matched by its own name, and otherwise by its symbol. Several probes of that symbol are averaged.
    """
    wanted = training.expression.columns.to_series() if training.symbols is None else training.symbols
    reading = reading_of(training.expression)
    aliases = False if training.planted else cohort.options.get("gene_aliases")
    account = Account(*map(list, vars(cohort.account).values()))
    values = _renamed(cohort.expression, cohort.symbols, wanted, reading, GeneMatcher(aliases, {}, account))
    account.count("Training genes found", values.shape[1], f"of {len(wanted):,}")
    return replace(cohort, expression=values, symbols=wanted[values.columns], account=account)


def read_new_samples(
    spec: DataSpec, wanted: pd.Series, reading: dict[str, Any], recentre: bool
) -> ExpressionCohort:
    """Read unlabelled samples. ``wanted`` maps the model's genes to symbols; none is dropped for low counts."""
    if unused := [key for key in ("labels", "survival", "keep", "genes") if getattr(spec, key)]:
        raise InputError(
            f"`{unused[0]}` does not apply to new samples. Give a file of just those to classify."
        )
    if spec.expression is None:
        named = expression_cohort(str(spec.cohort))
        values, symbols, holds, account = named.expression, named.symbols, "", named.account
    else:
        account = Account()
        side = spec.orientation or _orientation(spec.expression, {*wanted, *wanted.index}, spec)
        matrix = read_samples_by_genes(
            spec.expression, spec.model_copy(update={"orientation": side}), (), account
        )
        values, symbols, holds = matrix.values, symbols_in(matrix), matrix.holds
    if spec.annotation:
        symbols = read_annotation(spec.annotation, values.columns, spec)
    transform = spec.transform or (None if recentre or spec.cohort else _as_in_training(values, reading))
    scaling = spec.model_copy(update={"transform": transform, "min_cpm": 0})
    values = on_one_scale(values, holds, scaling, account)
    values = _renamed(values, symbols, wanted, reading, GeneMatcher(spec.gene_aliases, {}, account))
    return ExpressionCohort(values, pd.Series(index=values.index, dtype=object), account=account)


def _as_in_training(values: pd.DataFrame, reading: dict[str, Any]) -> str:
    """The training transform. Stop if it would put these values on another scale than the training values."""
    transform = reading.get("transform") or "none"
    if transform.startswith("log") and values.max(axis=None) < 30 and not logged_counts_base(values):
        raise InputError(
            f"The training values needed `transform: {transform}`, and these look logged already. If they are on "
            "the scale that it gives, set `transform` to none."
        )
    if transform in ("log_cpm", "centre") and values.shape[1] < 0.9 * reading["genes_read"]:
        raise InputError(
            f"`transform: {transform}` sets each sample by all of its genes. Training had {reading['genes_read']:,}, "
            f"and these samples have {values.shape[1]:,}. Give all of them; or if only unexpressed ones are missing, "
            f"set `transform` to {transform} yourself."
        )
    return transform


def _orientation(source: Path | InMemory, genes: set[str], spec: DataSpec) -> str | None:
    """The side on which the signature's genes are seen, if the top of the table shows one."""
    if isinstance(source, Path) and source.is_dir():
        return None
    table = open_table(source, MATRIX_HEADINGS, spec.sheets.get("expression"))
    names = {gene for gene in genes if not gene.isdigit()}
    if names.intersection(table.header[1:]):
        return "genes_in_columns"
    return "genes_in_rows" if any(row[0] in names for row in table.head) else None


def _renamed(
    values: pd.DataFrame,
    symbols: pd.Series | None,
    wanted: pd.Series,
    reading: dict[str, Any],
    matcher: GeneMatcher,
) -> pd.DataFrame:
    """The ``wanted`` genes' columns: the column of the same name, or else the mean of those with the same symbol."""
    columns = values.columns.to_series()
    own = columns if symbols is None else symbols.replace("", None).reindex(columns).fillna(columns)
    # Two platforms may both number their probes, so a number must stand for the same symbol in each.
    theirs = own.reindex(wanted.index)
    clashes = (
        wanted.index.str.isdigit() & (theirs != wanted) & (theirs != wanted.index) & (wanted != wanted.index)
    )
    # A name that repeats here, and did not in training, stands for the mean of its rows.
    own, plain = unnumbered(pd.Index(own)).to_series(values.columns), unnumbered(values.columns)
    newly_repeated = plain[plain.duplicated()].difference(reading.get("repeated") or [])
    direct = wanted.index[theirs.notna() & ~clashes & ~wanted.index.isin(newly_repeated)]
    others = unnumbered(pd.Index(wanted)).to_series(wanted.index).drop(direct)
    found = others.map(matcher.match(others.unique(), own.unique())).dropna()
    probes = own[own.isin(found)]
    averaged = values[probes.index].T.groupby(probes).mean().T[list(found)].set_axis(found.index, axis=1)
    matched = pd.concat([values[direct], averaged], axis=1)
    return matched[wanted.index[wanted.index.isin(matched.columns)]]
