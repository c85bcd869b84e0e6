"""Everything that the notebooks draw, as ``st.plots``.

A plot takes the library's own results, draws on ``ax`` or else on a new figure, and returns the axes. It never
shows, saves or sets a style: ``plt.style.use(st.plots.STYLE)`` gives the one for print.
"""

from stratalyst.lazy import public_names

__all__, __getattr__, __dir__ = public_names(
    {
        "plots.style": ["STYLE", "panels"],
        "plots.cohort": ["commonest_genes", "burden", "training_curve", "fidelity"],
        "plots.steps": ["propagation", "loadings", "candidates", "screening", "catalysts", "boundary"],
        "plots.survival": ["kaplan_meier", "held_out_survival", "angle_diagram", "scm_bars", "permutations"],
        "plots.forest": ["concordance", "hazard_ratios", "intervals"],
        "plots.subtypes": ["contingency", "consensus", "choice_of_k"],
        "plots.profiles": ["oncoplot", "heat_map"],
        "plots.composed": ["subtype_figure", "signature_figure"],
        "plots.selection": [
            "by_size",
            "by_setting",
            "spread",
            "pairwise",
            "against_shuffles",
            "held_out_probabilities",
            "volcano",
        ],
        "plots.sweep": ["compare_runs"],
    }
)
