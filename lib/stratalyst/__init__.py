"""Cancer subtypes and stable biomarkers, with held-out evidence."""

from stratalyst.lazy import public_names

__version__ = "0.1.0"

__all__, __getattr__, __dir__ = public_names(
    {
        "errors": ["InputError"],
        "data.load": ["load_cohort", "load_beside"],
        "data.new_samples": ["match_expression"],
        "data.mutations": ["read_mutations"],
        "data.survival": ["read_survival"],
        "data.network": ["read_network"],
        "data.expression": ["read_expression"],
        "data.gene_sets": ["read_gene_sets", "load_gene_sets"],
        "subtyping.nbs": ["NBS"],
        "subtyping.steps": ["propagate", "factorise", "consensus", "consensus_subtypes"],
        "subtyping.wgan": ["WGAN"],
        "subtyping.simple_generators": ["IndependentGenes", "Resampler"],
        "subtyping.catalysis": ["CatalysisClustering"],
        "subtyping.guided": ["GuidedClustering"],
        "subtyping.component_k_means": ["ComponentKMeans"],
        "survival.scm": ["scm"],
        "evaluation.overlap": ["as_reference"],
        "evaluation.validation": ["validate"],
        "evaluation.delivery": ["deliver"],
        "selection.rfe": ["SVMRFE"],
        "selection.ensemble": ["EnsembleRFE"],
        "selection.stable": ["StableSelector"],
        "selection.filters": ["WilcoxonFilter"],
        "selection.signature": ["Signature"],
        "selection.held_out": ["validate_signature"],
        "selection.study": ["stability_study"],
        "storage.models": ["save_model", "load_model"],
        "workflow.study": ["open_study"],
        "workflow.results": ["open_results"],
        "storage.runs": ["compare_runs"],
    },
    packages=["evaluation", "plots"],
)
