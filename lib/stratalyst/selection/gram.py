"""Gram matrices that gain and lose genes."""

import numpy as np

from stratalyst.compiled import compiled
from stratalyst.selection.svm import REORDERED_SUMS

_BLOCK = 256


@compiled(fastmath=REORDERED_SUMS)
def add_genes(gram: np.ndarray, genes: np.ndarray, chosen: np.ndarray, used: np.ndarray, sign: float) -> None:
    """Add to the Gram matrix of the ``used`` samples (``sign`` 1), or subtract (−1), the chosen genes' share.

    ``genes`` is genes by samples. At a cohort's usual size this takes half the time of BLAS.
    """
    n, columns = len(used), used.view(np.uint64)
    block, share = np.zeros((n + 6, min(len(chosen), _BLOCK) + 8)), np.zeros((n + 6, n + 6))
    for start in range(0, len(chosen), _BLOCK):
        part = chosen[start : start + _BLOCK]
        for place, gene in enumerate(part):
            for i in range(n):
                block[i, place] = genes[gene, columns[i]]
        _add_triangle(share, block, n, len(part))
    for i in range(n):
        for j in range(i + 1):
            gram[i, j] = gram[j, i] = gram[i, j] + sign * share[j, i]


@compiled(fastmath=REORDERED_SUMS)
def _add_triangle(share: np.ndarray, block: np.ndarray, n: int, width: int) -> None:
    """Dot products of rows, for the upper triangle, in tiles of 3 × 4 sums that fill the vector registers."""
    for column_tile in range((n + 3) // 4):
        for row_tile in range((4 * column_tile + 6) // 3):
            i, j = 3 * row_tile, 4 * column_tile
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = c0 = c1 = c2 = c3 = 0.0
            for k in range(width):
                a, b, c = block[i, k], block[i + 1, k], block[i + 2, k]
                a0, b0, c0 = a0 + a * block[j, k], b0 + b * block[j, k], c0 + c * block[j, k]
                a1, b1, c1 = a1 + a * block[j + 1, k], b1 + b * block[j + 1, k], c1 + c * block[j + 1, k]
                a2, b2, c2 = a2 + a * block[j + 2, k], b2 + b * block[j + 2, k], c2 + c * block[j + 2, k]
                a3, b3, c3 = a3 + a * block[j + 3, k], b3 + b * block[j + 3, k], c3 + c * block[j + 3, k]
            for row, sums in enumerate(((a0, a1, a2, a3), (b0, b1, b2, b3), (c0, c1, c2, c3))):
                for column in range(4):
                    share[i + row, j + column] += sums[column]
