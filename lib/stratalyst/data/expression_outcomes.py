"""Join expression to a clinical table: one tumour for each patient, with that patient's outcome."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from stratalyst.batches import names_a_batch
from stratalyst.data.clinical import typed
from stratalyst.data.cohort import Account, ExpressionCohort
from stratalyst.data.expression import read_samples_by_genes, symbols_in
from stratalyst.data.ids import check_overlap, folded, one_per_patient, paired
from stratalyst.data.labels import patients_of_samples, read_labelled
from stratalyst.data.layout import InMemory
from stratalyst.data.spec import DataSpec
from stratalyst.data.survival import read_clinical
from stratalyst.data.tables import column_named


def read_with_outcomes(
    path: Path | InMemory, survival: Path | InMemory, spec: DataSpec
) -> tuple[ExpressionCohort, str]:
    """The cohort, with the clinical table in its ``sample_info``, and the kind of values (`Matrix.holds`)."""
    account = Account()
    clinical = read_clinical(survival, spec, account)
    if spec.labels:
        cohort, holds = read_labelled(path, spec, account)
    else:
        matrix = read_samples_by_genes(path, spec, clinical.ids(), account)
        labels, holds = pd.Series(index=matrix.values.index, dtype=object), matrix.holds
        info = typed(matrix.sample_info, spec.decimal)
        cohort = ExpressionCohort(
            matrix.values, labels, None, symbols_in(matrix), sample_info=info, account=account
        )

    samples = cohort.expression.index
    patients = one_per_patient(samples, clinical.owners_of(samples, {}), {}, account)
    check_overlap(
        patients.values(), clinical.table.index, "The expression and the clinical table", "patient_column"
    )
    clinical_ids = paired(patients.values(), clinical.table.index)
    account.note_patients(
        "Patients of the clinical table with no expression", clinical.table.index.drop(clinical_ids.values())
    )
    info = clinical.table.reindex(list(map(clinical_ids.get, patients.values()))).set_axis(list(patients))
    info = info.join(cohort.sample_info.drop(columns=info.columns, errors="ignore"))

    donors = patients_of_samples(info.astype(str).where(info.notna()), None, spec)
    if donors is not None:
        firsts = one_per_patient(info.index, donors.rename(folded).to_dict(), {}, account)
        info = info[info.index.isin(firsts)]
    labels = cohort.labels
    if spec.label_column and not spec.labels:
        labels = info[column_named(list(info), spec.label_column, "label_column", clinical.source)]
    if names_a_batch(labels.name) and not spec.label_column:  # A sample sheet need have no classes.
        labels = labels.map(lambda _: None)
    labels = labels[samples[samples.isin(info.index)]]
    cohort = replace(cohort, labels=labels, known_classes=labels.dropna(), groups=None, sample_info=info)
    return cohort, holds
