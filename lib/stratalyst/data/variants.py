"""Which calls count as mutations: somatic ones that change a protein, in MAF, VEP or ANNOVAR wording."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from stratalyst.data.cells import few, is_missing, key, too_many
from stratalyst.data.cohort import Account
from stratalyst.data.spec import Options
from stratalyst.errors import InputError

_NON_SILENT = re.compile(
    r"(missense|nonsense|nonstop|(non)?frameshift|inframe|indel|nonsynonymous|truncating|largedeletion)"
    r"(mutation|variant|snv|indel|del|ins|deletion|insertion|substitution)?"
    r"|splic(e|ing)(site(snp|del|ins|mutation)?|(acceptor|donor)(variant)?)?|translationstartsite"
    r"|st(op|art)(gain|gained|lost|loss)|(disruptive|conservative)inframe.+|proteinalteringvariant"
    r"|transcriptablation|initiatorcodonvariant|exonlossvariant|(start|stop)codon(snp|del|ins)"
    r"|substitution(missense|nonsense)|(deletion|insertion|complex)(frameshift|inframe)"
    r"|denovostart.+|1|yes|true|mutated"
)
_SILENT = re.compile(
    r"silent(mutation)?|substitutioncodingsilent|synonymous(variant|snv)?|intron(ic|variant)?|igr|(linc)?rna|targetedregion"
    r"|[35](prime)?(utr|flank).*|utr[35]|intergenic.*|(up|down)stream.*|noncoding.+|ncrna.*|promoter"
    r"|splice(region|donor5thbase|donorregion|polypyrimidinetract)(variant)?|st(op|art)retainedvariant"
    r"|(codingsequence|codingtranscript|maturemirna|nmdtranscript|incompleteterminalcodon)variant"
    r"|(regulatoryregion|tfbindingsite|intragenic)variant|0|no|false"
)
_NOT_SOMATIC = re.compile(r".*germline.*|loh|wildtype|posttranscriptional.*|uncalled")
_ABSENT = re.compile(r"0+|no|false|wt|negative|absent|unmutated|not(detected|mutated|tested)")
"""A table with a row for every sample and gene says so where there is no mutation."""
_REFUTED = re.compile(r"invalid|wildtype|redacted|failed")
_PASSED = re.compile(r"pass(ed)?|keep|ok|wga|nativewgamix|nonpreferredpair")
"""Any other word under FILTER names a test that the call failed. MC3's last three only describe the sample."""
NO_CLASS = "mutated"
_KINDS = {
    "Nonsense": "nonsense|stopgain",
    "Frameshift": "(?<!non)frameshift",
    "Splice site": "splic(e|ing)(?!region|donor5th|donorregion|polyp)",
    "In-frame": "inframe|nonframeshift",
    "Missense": "missense|nonsynonymous",
}
"""The kinds of mutation that an oncoplot tells apart, the most severe first."""


def terms_of(name: str) -> list[str]:
    return [key(term) for term in re.split("[,;&|]", name)]


def is_non_silent(term: str) -> bool:
    return bool(_NON_SILENT.fullmatch(term))


def is_known(term: str) -> bool:
    return is_non_silent(term) or bool(_SILENT.fullmatch(term))


def kinds_of(classes: pd.Series) -> pd.Categorical:
    """Each call's kind of mutation, from a categorical column of classes. Any that fits none is "Other"."""
    patterns = [*_KINDS.values(), ""]
    places = [
        next(place for place, pattern in enumerate(patterns) if re.search(pattern, key(name)))
        for name in classes.cat.categories
    ]
    return pd.Categorical.from_codes(np.array(places, np.int8)[classes.cat.codes], [*_KINDS, "Other"])


def is_not_somatic(status: str) -> bool:
    return bool(_NOT_SOMATIC.fullmatch(key(status)))


def _tally(column: pd.Series) -> str:
    counts = column.value_counts()
    return few([f"{name or '(empty)'} ({n:,})" for name, n in counts[counts > 0].items()], 12)


def rows_where(column: pd.Series, holds: Callable[[str], object]) -> np.ndarray:
    """For each row of a categorical column, whether a test holds. Each distinct value is tested once."""
    return np.array([bool(holds(name)) for name in column.cat.categories], bool)[column.cat.codes]


def counted(
    calls: pd.DataFrame, has_gene: np.ndarray, options: Options, source: str, account: Account
) -> np.ndarray:
    """For each call, whether it is a mutation. A row with neither gene nor class only names a sequenced sample."""
    classes = calls["class"]
    is_call = has_gene | ~rows_where(classes, lambda name: is_missing(name) or name == NO_CLASS)
    if (absent := rows_where(calls["status"], lambda status: _ABSENT.fullmatch(key(status)))).any():
        account.count("Rows that report no mutation", absent.sum(), _tally(calls["status"][absent]))
        is_call &= ~absent
    sound = is_call.copy()
    wanted = _of_wanted_class(classes, options.variant_classes, source)
    for what, (role, failed, remedy) in _failures(calls, options).items():
        if (failed := failed & sound).any():
            account.count(f"{what}, dropped", failed.sum(), _tally(calls[role][failed]))
            sound &= ~failed
            if 2 * calls["sample"][wanted & sound].nunique() < calls["sample"][wanted & is_call].nunique():
                raise InputError(
                    f"{source}: most mutated samples would lose every mutation. {what} are dropped, and these "
                    f"are {_tally(calls[role][failed])}. {remedy}"
                )
    unknown = sound & ~wanted & ~rows_where(classes, lambda name: all(map(is_known, terms_of(name))))
    if options.variant_classes is None and too_many(unknown.sum(), sound.sum(), share=0.25):
        raise InputError(
            f"{source}: {unknown.sum():,} of {sound.sum():,} calls have an unknown variant class: "
            f"{_tally(classes[unknown])}. List those that count after non_silent in `variant_classes`, or name "
            "another `class_column`."
        )
    kept, silent = sound & wanted, sound & ~wanted & ~unknown
    if list(classes.cat.categories) == [NO_CLASS]:
        account.count("Calls with no variant class, so that any silent ones count too", kept.sum())
    else:
        account.count("Silent and other unwanted calls, dropped", silent.sum(), _tally(classes[silent]))
    if unknown.any():
        detail = f"{_tally(classes[unknown])}; `variant_classes` can admit them"
        account.count("Calls of an unknown class, which were dropped", unknown.sum(), detail, is_fault=True)
    if (geneless := kept & ~has_gene).any():
        if too_many(geneless.sum(), kept.sum(), share=0.5):
            raise InputError(
                f"{source}: {geneless.sum():,} of {kept.sum():,} calls name no gene, as in "
                f"{_tally(calls['gene'][geneless])}. If another column holds the genes, name it with `gene_column`."
            )
        account.count("Calls with no gene name, dropped", geneless.sum())
    return kept & has_gene


def _of_wanted_class(classes: pd.Series, wanted: list[str] | None, source: str) -> np.ndarray:
    asked = {key(name): name for name in wanted or ["non_silent"]}
    present = {term for name in classes.cat.categories for term in terms_of(name)}
    if absent := asked.keys() - {"all", "nonsilent"} - present:
        raise InputError(
            f"`variant_classes`: {source} has no call of the class {few([asked[name] for name in absent])}. "
            f"It has {_tally(classes)}."
        )

    def is_wanted(term: str) -> bool:
        return "all" in asked or term in asked or ("nonsilent" in asked and is_non_silent(term))

    return rows_where(classes, lambda name: any(map(is_wanted, terms_of(name))))


def _failures(calls: pd.DataFrame, options: Options) -> dict[str, tuple[str, np.ndarray, str]]:
    """For each reason to distrust a call: the column that gives it, the calls, and what to do if it is wrong."""
    allowed = {key(name) for name in options.filters or []}
    # In a MAF, None means that validation found no mutation. Python also writes it for an empty column.
    says_somatic = "somatic" in map(key, calls["status"].cat.categories)

    def is_inherited(status: str) -> object:
        return is_not_somatic(status) or (says_somatic and key(status) == "none")

    def has_failed(filters: str) -> bool:
        failed = [term for term in terms_of(filters) if term not in allowed and not _PASSED.fullmatch(term)]
        return any(failed) and not is_missing(filters) and "all" not in allowed

    tests = {
        "Germline and other non-somatic calls": ("status", is_inherited, "Somatic calls are needed."),
        "Calls that failed validation": ("validation", lambda cell: _REFUTED.fullmatch(key(cell)), ""),
        "Calls that failed a filter": (
            "filter",
            has_failed,
            "List any that are no failures under `filters`.",
        ),
    }
    return {
        what: (role, rows_where(calls[role], test), remedy) for what, (role, test, remedy) in tests.items()
    }
