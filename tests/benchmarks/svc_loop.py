"""SVM-RFE as a plain loop around scikit-learn's SVC: the reference, and the baseline for speed."""

import numpy as np
from sklearn.svm import SVC


def plain_rfe(X, y, *, tol=1e-9, C=1.0, drop_fraction=0.2):
    X = np.ascontiguousarray(X)
    alive, ranking = np.arange(X.shape[1]), np.ones(X.shape[1], int)
    while len(alive) > 1:
        svm = SVC(kernel="linear", C=C, tol=tol).fit(X.take(alive, axis=1), y)
        weights = np.square(svm.coef_).sum(axis=0)
        worst = np.lexsort((-alive, weights))[: int(drop_fraction * len(alive)) + 1]
        ranking[alive[worst]] = len(alive) - np.arange(len(worst))
        alive = np.delete(alive, worst)
    return ranking
