"""What a reader sees in place of the names that tables and settings use."""

_ENDPOINTS = {
    "OS": "overall survival",
    "DSS": "disease-specific survival",
    "DFS": "disease-free survival",
    "PFS": "progression-free survival",
    "RFS": "relapse-free survival",
    "EFS": "event-free survival",
    "DFI": "disease-free interval",
    "PFI": "progression-free interval",
}
_COLUMNS = {
    "agreement_with_other_runs": "Agreement with the other runs",
    "allowed": "Keeps every subtype's size",
    "altered_in_others": "Altered in the others",
    "altered_in_subtype": "Altered in the subtype",
    "auc": "Held-out AUC",
    "auc_sd": "Spread of the AUC",
    "beyond_burden": "Beyond what burden explains",
    "burden_ks": "Burden, distance",
    "component_ks": "First component, distance",
    "cooccurrence_r": "Co-occurrence, correlation",
    "correlation_r": "Pairs of genes, correlation",
    "difference": "Difference of log values",
    "frequency_r": "Gene frequency, correlation",
    "in_sample_score": "In-sample score",
    "in_signature": "In the signature",
    "k": "Number of subtypes",
    "kuncheva": "Stability between subsamples",
    "kuncheva_disjoint": "Stability between disjoint halves",
    "kuncheva_disjoint_sd": "Spread between halves",
    "kuncheva_sd": "Spread between subsamples",
    "measured": "Genes measured",
    "mutated_in_others": "Mutated in the others",
    "mutated_in_subtype": "Mutated in the subtype",
    "n_genes": "Genes",
    "nbs_concordance": "Concordance without outcomes",
    "p_value": "p-value",
    "pac": "Ambiguous pairs",
    "passing": "Share that pass the test",
    "q_value": "q-value",
    "scm": "Survival curve measure",
    "selection_frequency": "Chosen in repeats",
    "spread_r": "Genes' spread, correlation",
    "t": "t statistic",
    "there_mutated_in_others": "Second cohort: in the others",
    "there_mutated_in_subtype": "Second cohort: in the subtype",
}


def endpoint_name(endpoint: str) -> str:
    """OS gives "overall survival". An endpoint of the user's own keeps its name."""
    return _ENDPOINTS.get(endpoint, f"survival ({endpoint})" if endpoint else "survival")


def column_heading(column: str) -> str:
    """A column that is no code name, such as the class `CN_HIGH`, stays as it is."""
    if column in _COLUMNS:
        return _COLUMNS[column]
    return capitalised(column.replace("_", " ")) if column.islower() else column


def capitalised(text: str) -> str:
    """With a capital first letter, unless that letter stands alone, as in "k-means" and "t-test"."""
    return text[0].upper() + text[1:] if text[:2].isalpha() else text
