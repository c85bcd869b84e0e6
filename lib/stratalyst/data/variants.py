"""Which calls count as mutations: somatic ones that change a protein, in MAF, VEP or ANNOVAR wording."""

import re

import numpy as np
import pandas as pd

from stratalyst.data.cells import few, key
from stratalyst.data.cohort import Account
from stratalyst.errors import InputError

_NON_SILENT = re.compile(
    r"(missense|nonsense|nonstop|(non)?frameshift|inframe|indel|nonsynonymous|truncating|largedeletion)"
    r"(mutation|variant|snv|indel|del|ins|deletion|insertion|substitution)?"
    r"|splic(e|ing)(site(snp|del|ins|mutation)?|(acceptor|donor)(variant)?)?|translationstartsite"
    r"|st(op|art)(gain|gained|lost|loss)|(disruptive|conservative)inframe.+|proteinalteringvariant"
    r"|transcriptablation|initiatorcodonvariant|exonlossvariant|(start|stop)codon(snp|del|ins)"
    r"|denovostart.+|1|yes|true|mutated"
)
_SILENT = re.compile(
    r"silent(mutation)?|synonymous(variant|snv)?|intron(ic|variant)?|igr|(linc)?rna|targetedregion"
    r"|[35](prime)?(utr|flank).*|utr[35]|intergenic.*|(up|down)stream.*|noncoding.+|ncrna.*|promoter"
    r"|splice(region|donor5thbase|donorregion|polypyrimidinetract)(variant)?|st(op|art)retainedvariant"
    r"|(codingsequence|codingtranscript|maturemirna|nmdtranscript|incompleteterminalcodon)variant"
    r"|(regulatoryregion|tfbindingsite|intragenic)variant|0|no|false"
)
_NOT_SOMATIC = re.compile(r"germline.*|loh|wildtype|wt|0|no|false")
NO_CLASS = "mutated"
UNKNOWN = "Calls of an unknown class, which were dropped"


def _terms(name: str) -> list[str]:
    return [key(term) for term in re.split("[,;&|]", name)]


def _tally(column: pd.Series) -> str:
    counts = column.value_counts()
    return few([f"{name or '(empty)'} ({n:,})" for name, n in counts[counts > 0].items()], 12)


def _where(column: pd.Series, flags: list[bool]) -> np.ndarray:
    return np.array(flags, bool)[column.cat.codes]


def counted(calls: pd.DataFrame, wanted: list[str] | None, source: str, account: Account) -> np.ndarray:
    """For each call, whether it is a mutation. ``calls`` has the categorical columns "class" and "status"."""
    statuses, classes = calls["status"], calls["class"]
    somatic = ~_where(statuses, [bool(_NOT_SOMATIC.fullmatch(key(s))) for s in statuses.cat.categories])
    if not somatic.all():
        account.count(
            "Germline and other non-somatic calls, dropped", (~somatic).sum(), _tally(statuses[~somatic])
        )
    asked = {key(name): name for name in wanted or ["non_silent"]}
    terms = [_terms(name) for name in classes.cat.categories]
    if absent := asked.keys() - {"all", "nonsilent"} - {term for own in terms for term in own}:
        raise InputError(
            f"`variant_classes`: {source} has no call of the class {few([asked[name] for name in absent])}. "
            f"It has {_tally(classes)}."
        )

    def is_wanted(term: str) -> bool:
        return "all" in asked or term in asked or ("nonsilent" in asked and bool(_NON_SILENT.fullmatch(term)))

    def is_known(term: str) -> bool:
        return bool(_SILENT.fullmatch(term) or _NON_SILENT.fullmatch(term))

    kept = somatic & _where(classes, [any(map(is_wanted, own)) for own in terms])
    unknown = somatic & ~kept & ~_where(classes, [all(map(is_known, own)) for own in terms])
    if wanted is None and unknown.sum() > somatic.sum() / 4:
        raise InputError(
            f"{source}: {unknown.sum():,} of {somatic.sum():,} calls have an unknown variant class: "
            f"{_tally(classes[unknown])}. List the classes that count in `variant_classes`, as in "
            "[non_silent, my_class] or [all], or name another `class_column`."
        )
    silent = somatic & ~kept & ~unknown
    if list(classes.cat.categories) == [NO_CLASS]:
        account.count("Calls with no variant class, so that any silent ones count too", kept.sum())
    else:
        account.count("Silent and other unwanted calls, dropped", silent.sum(), _tally(classes[silent]))
    if unknown.any():
        account.count(UNKNOWN, unknown.sum(), f"{_tally(classes[unknown])}; `variant_classes` can admit them")
    return kept
