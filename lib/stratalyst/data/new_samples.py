"""Expression that is to meet a signature: on the training scale, and under the training genes' names."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.expression import read_samples_by_genes, symbols_in
from stratalyst.data.genes import GeneMatcher
from stratalyst.data.in_memory import open_table
from stratalyst.data.labels import read_annotation
from stratalyst.data.layout import InMemory
from stratalyst.data.public_expression import expression_cohort
from stratalyst.data.scale import on_one_scale
from stratalyst.data.spec import DataSpec
from stratalyst.errors import InputError


def match_expression(cohort: ExpressionCohort, training: ExpressionCohort) -> ExpressionCohort:
    """The ``cohort`` with the genes that it shares with ``training``, under their names there.

    A gene is matched by its own name, and otherwise by its symbol. Several probes of that symbol are averaged.
    """
    wanted = training.expression.columns.to_series() if training.symbols is None else training.symbols
    aliases = False if training.planted else cohort.options.get("gene_aliases")
    account = Account(*map(list, vars(cohort.account).values()))
    values = _renamed(cohort.expression, cohort.symbols, wanted, GeneMatcher(aliases, {}, account))
    account.count("Training genes found", values.shape[1], f"of {len(wanted):,}")
    return replace(cohort, expression=values, symbols=wanted[values.columns], account=account)


def read_new_samples(spec: DataSpec, wanted: pd.Series) -> ExpressionCohort:
    """Samples that need no labels, with the ``wanted`` genes: their symbols by name. None is dropped for being low."""
    if unused := [key for key in ("labels", "survival", "keep", "genes") if getattr(spec, key)]:
        raise InputError(
            f"`{unused[0]}` does not apply to new samples. Give a file of just those to classify."
        )
    if spec.expression is None:
        named = expression_cohort(str(spec.cohort))
        values, symbols, holds, account = named.expression, named.symbols, "", named.account
    else:
        account = Account()
        turned = spec.orientation or _orientation(spec.expression, {*wanted, *wanted.index}, spec)
        matrix = read_samples_by_genes(
            spec.expression, spec.model_copy(update={"orientation": turned}), (), account
        )
        values, symbols, holds = matrix.values, symbols_in(matrix), matrix.holds
    if spec.annotation:
        symbols = read_annotation(spec.annotation, values.columns, spec)
    values = on_one_scale(values, holds, spec.model_copy(update={"min_cpm": 0}), account)
    values = _renamed(values, symbols, wanted, GeneMatcher(spec.gene_aliases, {}, account))
    return ExpressionCohort(values, pd.Series(index=values.index, dtype=object), account=account)


def _orientation(source: Path | InMemory, genes: set[str], spec: DataSpec) -> str | None:
    """The side on which the signature's genes are seen, if the top of the table shows one."""
    if isinstance(source, Path) and source.is_dir():
        return None
    table = open_table(source, "name|description|geneid|chr", spec.sheets.get("expression"))
    names = {gene for gene in genes if not gene.isdigit()}
    if names.intersection(table.header[1:]):
        return "genes_in_columns"
    return "genes_in_rows" if any(row[0] in names for row in table.head) else None


def _renamed(
    values: pd.DataFrame, symbols: pd.Series | None, wanted: pd.Series, matcher: GeneMatcher
) -> pd.DataFrame:
    columns = values.columns.to_series()
    own = columns if symbols is None else symbols.replace("", None).reindex(columns).fillna(columns)
    # Two platforms may both number their probes, so a number must stand for the same symbol in each.
    theirs = own.reindex(wanted.index)
    clashes = (
        wanted.index.str.isdigit() & (theirs != wanted) & (theirs != wanted.index) & (wanted != wanted.index)
    )
    direct = wanted.index[theirs.notna() & ~clashes]
    others = wanted.drop(direct)
    found = others.map(matcher.match(others.unique(), own.unique())).dropna()
    probes = own[own.isin(found)]
    averaged = values[probes.index].T.groupby(probes).mean().T[list(found)].set_axis(found.index, axis=1)
    matched = pd.concat([values[direct], averaged], axis=1)
    return matched[wanted.index[wanted.index.isin(matched.columns)]]
