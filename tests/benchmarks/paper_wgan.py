"""The paper's WGAN on the ovarian cohort, on a GPU: its speed, its fidelity, and what it does for catalysis.

python tests/benchmarks/paper_wgan.py [speed | fidelity | held_out]
"""

import sys
import time

import torch
from torch import nn

import stratalyst as st

COHORT = st.load_cohort("ovarian")
X, Y = COHORT.mutations, COHORT.survival


def plain_training(n_steps):
    """The same networks and schedule, as eager torch is usually written."""
    real = torch.tensor(X.loc[:, X.any()].to_numpy(), dtype=torch.float32, device="cuda")
    width, leak = real.shape[1], nn.LeakyReLU(0.2)
    generator = nn.Sequential(
        nn.Linear(500, 512), leak, nn.Dropout(0.4), nn.Linear(512, 2 * width), leak
    ).cuda()
    critic = nn.Sequential(
        nn.Linear(width, 1024), leak, nn.Dropout(0.4), nn.Linear(1024, 256), leak, nn.Linear(256, 1)
    ).cuda()
    of_generator, of_critic = (
        torch.optim.RMSprop(own.parameters(), 5e-5, 0.9) for own in (generator, critic)
    )

    def fakes():
        return generator(2 * torch.rand(64, 500, device="cuda") - 1).view(64, -1, 2).softmax(2)[:, :, 1]

    for _ in range(n_steps):
        for _ in range(5):
            with torch.no_grad():
                fake = fakes()
            of_critic.zero_grad()
            (
                critic(fake).mean() - critic(real[torch.randint(len(real), (64,), device="cuda")]).mean()
            ).backward()
            of_critic.step()
            for weights in critic.parameters():
                weights.data.clamp_(-0.01, 0.01)
        of_generator.zero_grad()
        (-critic(fakes()).mean()).backward()
        of_generator.step()


def our_training(n_steps):
    st.WGAN("paper", n_steps=n_steps, device="cuda", random_state=0).fit(X)


def speed():
    def seconds(train, n_steps):
        started = time.perf_counter()
        train(n_steps)
        torch.cuda.synchronize()
        return time.perf_counter() - started

    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    seconds(plain_training, 20), seconds(our_training, 20)
    for _ in range(3):
        plain, ours = (seconds(train, 1020) - seconds(train, 20) for train in (plain_training, our_training))
        print(
            f"A step: {ours:.2f} ms; plain eager torch: {plain:.2f} ms; ratio {plain / ours:.2f}", flush=True
        )


def fidelity():
    started, samples = time.perf_counter(), {}
    samples["paper"] = st.WGAN("paper", device="cuda", random_state=0).fit(X).sample(1000)
    print(f"25,000 steps: {time.perf_counter() - started:.0f} s")
    samples["compact"] = st.WGAN(device="cpu", random_state=0).fit(X).sample(1000)
    samples["independent"] = st.IndependentGenes(0).fit(X).sample(1000)
    print(st.evaluation.compare_samples(X, samples).summary.round(3).to_string())
    print(
        "Median burden:", {name: own.sum(axis=1).median() for name, own in {"patients": X, **samples}.items()}
    )
    for name, pool in samples.items():
        model = st.CatalysisClustering(st.NBS(COHORT.network), random_state=0).fit(X, Y, candidates=pool)
        scores = model.search_["in_sample_score"]
        print(
            f"{name}: {len(pool.drop_duplicates())} distinct samples; {len(model.catalysts_)} catalysts move",
            f"{(model.labels_ != model.baseline_labels_).sum()} patients;",
            f"in-sample SCM {scores[0]:.2f} to {scores.max():.2f}",
            flush=True,
        )


def held_out():
    generators = {"paper": st.WGAN("paper", device="cuda"), "compact": st.WGAN(device="cpu")}
    for name, generator in generators.items():
        model = st.CatalysisClustering(st.NBS(COHORT.network), generator, random_state=0)
        print(name, st.validate(model, X, Y), sep="\n", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["speed", "fidelity", "held_out"]:
        globals()[part]()
