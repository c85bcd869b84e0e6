"""Speed of the selectors and of the stability study, each beside its baseline from the same run.

python tests/benchmarks/bench_selection.py [ensembles] [signature] [protocol] [growth] [large] [workers]

Times are CPU seconds over all threads, except where a row says "wall". About 4 minutes on two idle cores.
"""

import resource
import sys
import time
import warnings

import numpy as np
from joblib import cpu_count
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from svc_loop import plain_rfe

import stratalyst as st
from stratalyst.data.simulate_expression import simulate_expression
from stratalyst.parallel import one_blas_thread
from stratalyst.selection.scaling import robust_scale
from stratalyst.selection.signature import SIZES

PAPER = ["colon", "leukemia", "lymphoma", "prostate"]
METHODS = {"rfe": st.SVMRFE(), "cla": st.EnsembleRFE(), "cwa": st.EnsembleRFE(aggregation="cwa")}


def seconds(function, *arguments, clock=time.process_time, repeats=1, **options):
    times = []
    for _ in range(repeats):
        start = clock()
        function(*arguments, **options)
        times.append(clock() - start)
    return np.median(times)


def report(job, ours, baseline, against):
    print(f"{job:<46}{ours:>9.3f}{baseline:>11.3f}{baseline / ours:>8.2f}  {against}", flush=True)


def scaled(cohort):
    return robust_scale(cohort.expression.to_numpy(float)), cohort.labels.to_numpy()


def loop_ensemble(X, y, n_bootstraps):
    draws = np.random.default_rng(0).integers(len(y), size=(n_bootstraps, len(y)))
    return sum(plain_rfe(X[rows], y[rows], tol=1e-3) for rows in draws)


def ensembles():
    for name in PAPER:
        X, y = scaled(st.load_cohort(name))
        ours = seconds(st.EnsembleRFE(n_jobs=1).fit, X, y, repeats=5)
        report(f"40 bootstraps, {name}", ours, seconds(loop_ensemble, X, y, 40), "loop around SVC")
        report(f"StableSelector, {name}", seconds(st.StableSelector().fit, X, y, repeats=5), ours, "our CLA")


def signature():
    """The baseline tries the same sizes on as many folds, with a plain F-test and no error control."""
    steps = make_pipeline(SelectKBest(), LinearDiscriminantAnalysis("lsqr", shrinkage=0.6))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    search = GridSearchCV(steps, {"selectkbest__k": SIZES}, scoring="roc_auc", cv=folds)
    for name in ("colon", "prostate", "scanb"):
        cohort = st.load_cohort(name)
        X, y = cohort.expression.to_numpy(), cohort.labels.to_numpy()
        ours = seconds(st.Signature().fit, X, y, repeats=3)
        report(f"Signature, {name}", ours, seconds(search.fit, X, y, repeats=3), "scikit-learn's grid search")


def protocol():
    cohorts = [st.load_cohort(name) for name in PAPER]
    cpu, wall = time.process_time(), time.perf_counter()
    for cohort in cohorts:
        st.stability_study(METHODS, cohort.expression, cohort.labels)
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
    loop = 0
    for X, y in map(scaled, cohorts):
        kept = np.arange(len(y)) % 10 > 0
        loop += seconds(loop_ensemble, X[kept], y[kept], 5) * 500 * 41 / 5
    report("whole protocol, four sets", cpu, loop, "loop around SVC, from 5 rankings a set")
    print(f"  wall {wall:.1f} s on {cpu_count()} core(s); peak memory so far {peak:.0f} MB", flush=True)


def growth():
    def study(n_subsamples=10, **sizes):
        cohort = simulate_expression(**{"n_samples": 60, "n_genes": 2000} | sizes)
        options = {"n_subsamples": n_subsamples, "n_halvings": n_subsamples // 10, "n_jobs": 1}
        return seconds(st.stability_study, METHODS, cohort.expression, cohort.labels, **options)

    usual = study()
    report("study, 10 x subsamples", study(n_subsamples=100), 10 * usual, "10 x the usual study")
    report("study, 10 x genes", study(n_genes=20_000), 10 * usual, "10 x the usual study")
    report("study, 10 x samples", study(n_samples=600), 100 * usual, "100 x, as the Gram matrix grows")


def large():
    X, y = scaled(simulate_expression(n_samples=1000, n_genes=20_000))
    ours, loop = seconds(st.EnsembleRFE(n_jobs=1).fit, X, y), 40 * seconds(loop_ensemble, X, y, 1)
    report("40 bootstraps, 1,000 x 20,000", ours, loop, "loop around SVC, from 1 ranking")


def workers():
    cohort = st.load_cohort("leukemia")
    job = st.stability_study, METHODS, cohort.expression, cohort.labels
    two, one = (
        seconds(*job, n_subsamples=30, n_jobs=n_jobs, clock=time.perf_counter, repeats=5) for n_jobs in (2, 1)
    )
    report("study, leukemia, two workers (wall)", two, one, "one worker; medians of five")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The genes have all been scaled")  # Its time is the same.
    warm_up = simulate_expression()
    st.stability_study(
        METHODS | {"stable": st.StableSelector()}, warm_up.expression, warm_up.labels, n_subsamples=2
    )
    print(f"{'job':<46}{'ours, s':>9}{'baseline':>11}{'ratio':>8}  baseline is")
    with one_blas_thread():
        for part in (ensembles, signature, protocol, growth, large, workers):
            if part.__name__ in sys.argv or len(sys.argv) == 1:
                part()
