"""A simulated mutation cohort, with the planted truth to test against."""

import networkx as nx
import numpy as np
import pandas as pd

from stratalyst.data.cohort import Account, MutationCohort

MODULE_SIZE = 15


def simulate_mutations(
    *,
    n_patients: int = 240,
    n_genes: int = 600,
    n_subtypes: int = 3,
    drivers: float = 2.5,
    hazard_ratio: float = 5.0,
    hidden_hazard_ratio: float = 1.0,
    random_state: int = 0,
) -> MutationCohort:
    """Patients whose subtype is a network module that they tend to have mutated.

    The network is scale-free, with a dense module of 15 genes for each subtype. A patient has about
    ``drivers`` mutations in their own module, and a log-normal number of passengers anywhere. Survival is
    exponential and censored, with ``hazard_ratio`` between the last subtype and the first; at 1 it is
    unrelated to them. Apart from the subtypes, a third of the patients have two mutations in one more
    module, ``hidden``: weaker structure, which multiplies their hazard by ``hidden_hazard_ratio``.
    """
    rng = np.random.default_rng(random_state)
    genes = np.array([f"SIM{i:04d}" for i in range(n_genes)])
    network = nx.barabasi_albert_graph(n_genes, 2, seed=random_state)
    off_hub = rng.permutation(np.arange(n_genes // 10, n_genes))
    *modules, hidden = off_hub[: (n_subtypes + 1) * MODULE_SIZE].reshape(-1, MODULE_SIZE)
    for module in (*modules, hidden):
        is_linked = np.triu(rng.random((MODULE_SIZE, MODULE_SIZE)) < 0.4, 1)
        network.add_edges_from(module[np.argwhere(is_linked)].tolist())

    subtype = rng.permutation(np.arange(n_patients) % n_subtypes)
    carrier = rng.random(n_patients) < 1 / 3
    length = rng.lognormal(0, 0.5, n_genes)
    rate = np.outer(rng.lognormal(np.log(8), 0.7, n_patients), length / length.sum())
    mutated = rng.poisson(rate) > 0
    for patient, row in enumerate(mutated):
        row[rng.choice(modules[subtype[patient]], 1 + rng.poisson(drivers - 1))] = True
        row[rng.choice(hidden, 2 * carrier[patient])] = True

    age = rng.normal(62, 10, n_patients).round()
    stage = rng.choice(4, n_patients, p=[0.3, 0.35, 0.25, 0.1])
    log_hazard = np.log(hazard_ratio) * (subtype / (n_subtypes - 1) - 0.5) + 0.02 * (age - 62) + 0.15 * stage
    death = rng.exponential(2000 * np.exp(-log_hazard) / hidden_hazard_ratio ** (carrier - 1 / 3))
    follow_up = rng.uniform(300, 3650, n_patients)
    patients = pd.Index([f"P{i:04d}" for i in range(n_patients)], name="patient")
    survival = {
        "time": np.ceil(np.minimum(death, follow_up)),
        "event": death <= follow_up,
        "age": age,
        "stage": np.array(["I", "II", "III", "IV"])[stage],
    }
    planted = {f"subtype {j + 1}": module for j, module in enumerate(modules)} | {"hidden": hidden}
    return MutationCohort(
        pd.DataFrame(mutated.astype(np.int8), patients, genes),
        pd.DataFrame(survival, patients),
        nx.relabel_nodes(network, dict(enumerate(genes.tolist()))),
        reference=pd.Series(subtype + 1, patients),
        planted={name: sorted(genes[module].tolist()) for name, module in planted.items()},
        credit="Simulated data with planted subtypes. These are not real patients.",
        account=Account([("Patients simulated", n_patients, "")]),
    )
