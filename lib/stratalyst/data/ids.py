"""From samples to patients: one tumour each, and the same ids in every file."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from stratalyst.data.cells import few, spellings
from stratalyst.data.cohort import Account
from stratalyst.errors import InputError

PATIENT_COLUMNS = (
    "patientid bcrpatientbarcode patient patientidentifier patientbarcode casesubmitterid submitterid "
    "subjectid subject participantid participant donorid caseid"
)
SAMPLE_COLUMNS = (
    "tumorsamplebarcode sampleid sample sampleidentifier samplebarcode samplename samples barcode"
)

_BARCODE = re.compile(r"TCGA[-._][A-Z0-9]{2}[-._][A-Z0-9]{4}(?:[-._](\d\d)?[-._A-Z0-9]*)?", re.I)
_PRIMARY, _UNSTATED, _LATER, _NORMAL = range(4)


def standard(name: str) -> str:
    """A TCGA barcode in capitals with dashes; any other id as it is."""
    return re.sub("[._]", "-", name.upper()) if _BARCODE.fullmatch(name) else name


def patient_of(name: str) -> str:
    """The patient's part of a TCGA barcode; any other id whole."""
    return standard(name)[:12] if _BARCODE.fullmatch(name) else name


def folded(name: str) -> str:
    """The form in which ids from different files are compared."""
    return standard(name).casefold()


def _rank(sample: str, kind: str) -> int:
    if (barcode := _BARCODE.fullmatch(sample)) and barcode[1]:
        code = int(barcode[1])  # TCGA's sample type codes: 03 and 09 are primary blood cancers.
        return _PRIMARY if code in (1, 3, 9) else _NORMAL if 10 <= code <= 20 else _LATER
    if "normal" in kind.casefold():
        return _NORMAL
    return _PRIMARY if kind.casefold().startswith("primary") else _LATER if kind else _UNSTATED


def one_per_patient(
    samples: Iterable[str], owners: Mapping[str, str], kinds: Mapping[str, str], account: Account
) -> dict[str, str]:
    """The patient of each sample that is kept: a primary tumour if there is one, and never a normal.

    ``owners`` and ``kinds`` give patients and sample types by folded sample id, where a table states them.
    Among equals, the first sample in alphabetical order is kept.
    """
    patients = {sample: patient_of(owners.get(folded(sample), sample)) for sample in samples}
    spelt = spellings(patients.values())
    ranks = {sample: _rank(sample, kinds.get(folded(sample), "")) for sample in patients}
    tumours = defaultdict(list)
    for sample in sorted(patients, key=lambda sample: (ranks[sample], sample)):
        if ranks[sample] != _NORMAL:
            tumours[spelt[patients[sample]]].append(sample)
    account.leave_out([sample for sample in patients if ranks[sample] == _NORMAL], "a normal sample")
    further = [sample for own in tumours.values() for sample in own[1:]]
    account.leave_out(further, "a further sample of a patient")
    later = [patient for patient, own in tumours.items() if ranks[own[0]] == _LATER]
    account.note_patients("Patients with only a metastasis or other later sample", later)
    return {own[0]: patient for patient, own in tumours.items()}


def check_overlap(ours: Collection[str], theirs: Collection[str], sources: str, parameter: str) -> None:
    """Stop if two files share no id, or lose some to a spreadsheet that dropped their leading zeros."""
    left, right = set(map(folded, ours)), set(map(folded, theirs))
    if not left & right:
        raise InputError(
            f"{sources} have no ids in common: the first has {few(ours)}, and the second {few(theirs)}. "
            f"If the ids are in another column, name it with `{parameter}`."
        )
    unpadded = {name.lstrip("0"): name for name in right - left}
    near = sorted(
        f"{name} and {unpadded[bare]}" for name in left - right if (bare := name.lstrip("0")) in unpadded
    )
    if len(near) > 2:
        raise InputError(
            f"{sources} have ids that differ only in leading zeros: {few(near, 3)}. Excel drops those "
            "zeros; write the ids alike in both files."
        )
