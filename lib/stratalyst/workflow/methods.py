"""The methods paragraph of a report, from the parameters that the run had."""

from stratalyst.subtyping.anchored import TOLERANCE
from stratalyst.subtyping.guided import N_COMPONENTS, N_DRIVERS
from stratalyst.workflow.parameters import Parameters


def generator_methods(p: Parameters, n_steps: int) -> str:
    kind = (
        "a compact Wasserstein GAN with a gradient penalty, far smaller than that of Andreeva et al. (2020)"
        if p.wgan.preset == "compact"
        else "the Wasserstein GAN of Andreeva et al. (2020)"
    )
    return f"{p.wgan.n_samples:,} candidate profiles came from {kind}, trained for {n_steps:,} steps without outcomes."


def subtyping_methods(p: Parameters) -> str:
    nbs = (
        f"Network-based stratification (NBS; Hofree et al. 2013) took the consensus of {p.nbs.n_rounds} "
        f"factorisations, each of {p.nbs.subsample:.0%} of patients and genes, with k = {p.nbs.n_clusters}, "
        f"α = {p.nbs.alpha:g}, λ = {p.nbs.penalty:g}, {p.nbs.n_neighbors} neighbours and seed {p.seed}."
    )
    if p.catalysis.metric == "risk":
        return (
            f"{nbs} Catalysis Clustering (Andreeva et al. 2020) was guided by a risk score, which departs from "
            f"that paper: Bayesian ridge regression of martingale residuals on up to {N_COMPONENTS} principal "
            f"components of the smoothed profiles, the {N_DRIVERS} commonest genes and mutation burden. "
            "Candidates at the heart of each risk stratum were added, and started k-means along a stretched "
            "risk axis, unless NBS's subtypes already explained survival."
        )
    return (
        f"{nbs} In Catalysis Clustering (Andreeva et al. 2020), a candidate was a catalyst if it alone raised "
        f"{'SCM' if p.catalysis.metric == 'scm' else 'the log-rank statistic'} in a factorisation anchored to "
        f"the consensus (tolerance {TOLERANCE:g}) while each subtype kept {p.catalysis.size_floor:.0%} of its "
        "size. The best of several nested sets of catalysts was kept."
    )


def evaluation_methods(p: Parameters, validated: bool) -> str:
    markers = "Markers came from ensemble SVM-RFE (Abeel et al. 2010), each subtype against the rest."
    if not validated:
        return markers
    return (
        f"The whole procedure, generator included, was cross-validated in {p.validation.n_folds} folds (Simon et "
        "al. 2011). The p-value compares the log-rank statistic of the pooled held-out subtypes with up to "
        f"{p.validation.n_permutations} repeats under permuted outcomes. Concordance counts pairs within a fold, "
        f"and its interval takes the fitted models as given. {markers}"
    )
