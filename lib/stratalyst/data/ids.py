"""From samples to patients: one tumour each, and the same ids in every file."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePath

from stratalyst.data.cells import few, is_missing, key, spellings
from stratalyst.data.cohort import Account
from stratalyst.data.tables import Table
from stratalyst.errors import InputError

PATIENT_COLUMNS = (
    "patientid bcrpatientbarcode patient patientidentifier patientbarcode casesubmitterid submitterid "
    "subjectid subject participantid participant donorid icgcdonorid"
)
SAMPLE_COLUMNS = (
    "tumorsamplebarcode sampleid sample sampleidentifier samplebarcode samplename samples barcode "
    "submitteridsamples"
)
ID_COLUMNS = f"{PATIENT_COLUMNS} caseid {SAMPLE_COLUMNS} id"

_FILE_ENDING = re.compile(
    r"([._]?(aligned|readspergene|sortedbycoord)|[._](sorted|dedup|out|[bs]am|cram|maf|vep|hg\d+_multianno|htseq"
    r"|counts?|rna_seq|augmented_star_gene_counts|txt|[tc]sv|tab|gz))+$",
    re.I,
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


def loose(name: str) -> str:
    """The form that an id keeps when R makes it a column's name (``1-a`` as ``X1.a``), or a tool makes it a file's."""
    if _FILE_ENDING.search(name):
        name = _FILE_ENDING.sub("", PurePath(name).name)
    return re.sub(r"\W", ".", re.sub(r"^x(?=\d)", "", folded(name)))


def paired(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str]:
    """Their name for each of our ids: the same but for case, or else the only one with the same `loose` form."""
    ours = list(ours)
    spelt = {folded(name): name for name in theirs}
    pairs = {name: spelt[folded(name)] for name in ours if folded(name) in spelt}
    our_rest = {name: loose(name) for name in ours if name not in pairs}
    their_rest = {name: loose(name) for name in set(spelt.values()) - set(pairs.values())} if our_rest else {}
    our_uses, their_uses = Counter(our_rest.values()), Counter(their_rest.values())
    unique = {form: name for name, form in their_rest.items() if our_uses[form] == their_uses[form] == 1}
    return pairs | {name: unique[form] for name, form in our_rest.items() if form in unique}


def names_of_files(files: Sequence[PurePath]) -> list[str]:
    """A sample's name for each file: its own without the endings or, if those are alike, its folder's."""
    for names in ([_FILE_ENDING.sub("", file.name) for file in files], [file.parent.name for file in files]):
        if all(names) and len(set(names)) == len(names):
            return names
    raise InputError(
        f"The files {few(files, 3)} do not tell their samples apart. Name each after its sample."
    )


def id_column(
    table: Table, kinds: Iterable[str], given: str | None = None, parameter: str = ""
) -> str | None:
    """The column of the first of these kinds of id that the table has. Two of a kind must hold the same ids."""
    if given:
        return table.find("", given, parameter)
    for names in kinds:
        found = {name: table.top_of(name) for name in table.header if key(name) in names.split()}
        barcodes = {name: cells for name, cells in found.items() if any(map(_BARCODE.fullmatch, cells))}
        if found := barcodes or found:
            return only_reading(found, table.name, parameter)
    return None


def only_reading(candidates: Mapping[str, Sequence[str]], source: str, parameter: str) -> str:
    """Of several columns of ids, the one with the fewest gaps. Stop if another names a different patient in a row."""
    best = min(candidates, key=lambda name: sum(map(is_missing, candidates[name])))
    for name, cells in candidates.items():
        rows = [row for row in zip(candidates[best], cells, strict=True) if not any(map(is_missing, row))]
        if any(folded(patient_of(one)) != folded(patient_of(other)) for one, other in rows):
            remedy = f"Choose with `{parameter}`." if parameter else "Rename one."
            raise InputError(f"{source}: both {best!r} and {name!r} could hold the ids. {remedy}")
    return best


def _tumour_rank(sample: str, kind: str) -> int:
    if (barcode := _BARCODE.fullmatch(sample)) and barcode[1]:
        code = int(barcode[1])  # TCGA's sample type codes: 03 and 09 are primary blood cancers.
        return _PRIMARY if code in (1, 3, 9) else _NORMAL if 10 <= code <= 20 else _LATER
    if re.search("normal|germline", key(kind)):
        return _NORMAL
    if key(kind).startswith("primary"):
        return _PRIMARY
    return _UNSTATED if key(kind) in ("", "tumor", "tumour") else _LATER


def one_per_patient(
    samples: Iterable[str],
    owners: Mapping[str, str],
    kinds: Mapping[str, str],
    account: Account,
    doubtful: Collection[str] = (),
) -> dict[str, str]:
    """The patient of each sample that is kept: a primary tumour if there is one, and never a normal.

    ``owners`` and ``kinds`` give patients and sample types by folded sample id, where a table states them.
    Among equals, the first sample in alphabetical order is kept. A ``doubtful`` one, which may never have been
    sequenced, is kept only if the patient has no other.
    """
    patients = {sample: patient_of(owners.get(folded(sample), sample)) for sample in samples}
    spelt = spellings(patients.values())
    ranks = {sample: _tumour_rank(sample, kinds.get(folded(sample), "")) for sample in patients}
    tumours = defaultdict(list)
    for sample in sorted(patients, key=lambda sample: (sample in doubtful, ranks[sample], sample)):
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
    if not paired(ours, theirs):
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
