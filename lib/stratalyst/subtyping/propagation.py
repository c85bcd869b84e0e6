"""Spread mutations over the network, and quantile-normalise the patients (Hofree et al. 2013)."""

import numpy as np
from scipy import sparse

from stratalyst.compiled import compiled

_KEYS = 2**16  # Sorted at once: few enough for the cache, and enough that threads seldom wait for the GIL.


def smooth(
    mutations: sparse.csr_array,
    kernel: np.ndarray,
    reference: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Smoothed profiles (patients by genes, float32) and the quantile reference that they share.

    Without a ``reference``, it is the mean of these patients' sorted profiles. With one, a patient's
    profile depends on no other patient. Tied genes take the value of their middle rank.
    """
    n_patients, n_genes = mutations.shape
    profiles = np.empty((n_patients, n_genes), np.float32)
    total = np.zeros(n_genes)
    keys = np.empty((max(8, _KEYS // n_genes), n_genes), np.uint64)
    indptr, indices = mutations.indptr.astype(np.int64), mutations.indices.astype(np.int64)
    for start in range(0, n_patients, len(keys)):
        block = profiles[start : start + len(keys)]
        _propagate(indptr[start:], indices, kernel, block, keys)
        keys[: len(block)].sort(axis=1)
        _rank(keys.view(np.uint32), keys.view(np.float32), block.view(np.uint32), total)
    if reference is None:
        reference = (total / max(n_patients, 1)).astype(np.float32)
    _look_up(profiles.view(np.uint32), reference, profiles)
    return profiles, reference


@compiled
def _propagate(
    indptr: np.ndarray, indices: np.ndarray, kernel: np.ndarray, block: np.ndarray, keys: np.ndarray
) -> None:
    """Sum each patient's kernel rows, and pack value and gene into keys: sorting beats an argsort."""
    for patient in range(len(block)):
        row = block[patient]
        for gene in range(len(row)):
            row[gene] = 0
        entry, stop = indptr[patient], indptr[patient + 1]
        while entry + 4 <= stop:  # Four streams at once hide the latency of memory.
            a, b = kernel[indices[entry]], kernel[indices[entry + 1]]
            c, d = kernel[indices[entry + 2]], kernel[indices[entry + 3]]
            for gene in range(len(row)):
                row[gene] += (a[gene] + b[gene]) + (c[gene] + d[gene])
            entry += 4
        for rest in range(entry, stop):
            a = kernel[indices[rest]]
            for gene in range(len(row)):
                row[gene] += a[gene]
        bits, key = row.view(np.uint32), keys[patient]  # Non-negative floats sort as their bits do.
        for gene in range(len(row)):
            key[gene] = np.uint64(bits[gene]) << np.uint64(32) | np.uint64(gene)


@compiled
def _rank(key_words: np.ndarray, key_values: np.ndarray, ranks: np.ndarray, total: np.ndarray) -> None:
    """From sorted keys, seen as (gene, value) pairs, write middle ranks and add the values to the total."""
    n_genes = len(total)
    for patient in range(len(ranks)):
        words, values, rank = key_words[patient], key_values[patient], ranks[patient]
        for place in range(n_genes):
            total[place] += values[2 * place + 1]
        first = 0
        for place in range(n_genes):  # Two passes without branches: ties are many and unpredictable.
            first = first if words[2 * place + 1] == words[2 * first + 1] else place
            rank[words[2 * place]] = first
        last = n_genes - 1
        for place in range(n_genes - 1, -1, -1):
            last = last if words[2 * place + 1] == words[2 * last + 1] else place
            rank[words[2 * place]] = (rank[words[2 * place]] + last) // 2


@compiled
def _look_up(ranks: np.ndarray, reference: np.ndarray, profiles: np.ndarray) -> None:
    for patient in range(len(ranks)):
        for gene in range(len(reference)):
            profiles[patient, gene] = reference[ranks[patient, gene]]
