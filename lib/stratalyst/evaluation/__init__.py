"""Everything that the notebooks compute about subtypes and signatures, as ``st.evaluation``.

A function that takes subtypes takes a Series by patient id, in any numbering. Only −1 means not placed.
"""

from stratalyst.lazy import public_names

__all__, __getattr__, __dir__ = public_names(
    {
        "survival.kaplan_meier": ["kaplan_meier", "survival_summary"],
        "survival.logrank": ["logrank"],
        "survival.scm": ["shuffled_scm"],
        "subtyping.method": ["method_name", "baseline_of", "fit_rival"],
        "evaluation.fidelity": ["compare_samples"],
        "evaluation.subtypes": ["subtype_table", "contingency", "agreement", "catalysis_map"],
        "evaluation.choice_of_k": ["compare_k"],
        "evaluation.copies": ["find_copies"],
        "evaluation.rivals": ["compare_methods"],
        "evaluation.controls": ["compare_controls"],
        "evaluation.independent": ["check_independent"],
        "evaluation.covariates": [
            "select_covariates",
            "select_confounders",
            "describe_covariates",
            "characteristics",
        ],
        "evaluation.cox": ["adjusted_hazards", "added_concordance", "describe_added"],
        "evaluation.markers": ["subtype_markers", "marker_network"],
        "evaluation.expression": ["expression_markers", "expression_pathways", "prognostic_genes"],
        "evaluation.names": ["subtype_names"],
        "evaluation.pathways": ["subtype_pathways"],
        "evaluation.verdict": ["subtyping_verdict"],
        "evaluation.summary": ["subtyping_summary", "subtype_overview", "signature_summary"],
        "headings": ["endpoint_name"],
        "evaluation.methods": [
            "generator_methods",
            "subtyping_methods",
            "evaluation_methods",
            "selection_methods",
        ],
        "selection.shuffled": ["shuffled_scores"],
        "selection.sensitivity": ["sensitivity"],
        "selection.second_study": ["check_signature"],
        "selection.gene_sets": ["signature_gene_sets"],
        "selection.verdict": ["signature_verdict"],
    }
)
