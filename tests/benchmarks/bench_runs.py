"""Whole runs from the command line, with their peak memory; and with a checkout of another version, its times too.

python tests/benchmarks/bench_runs.py [--against CHECKOUT] [STUDY ...]

Run each version once beforehand, so that its kernels are compiled and its networks set up.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

import stratalyst as st


def run(study, home, checkout=None):
    """Wall seconds, and the peak GB of all the run's processes."""
    command = [Path(sys.executable).parent / "stratalyst", "run", study, "--out", tempfile.mkdtemp(dir=home)]
    environment = os.environ | ({"PYTHONPATH": str(checkout / "lib")} if checkout else {})
    started, most = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(command, env=environment, **quiet) as running:
        while running.poll() is None:
            with suppress(psutil.Error):
                most = max(most, sum(own.memory_info().rss for own in (running, *running.children(True))))
            time.sleep(0.2)
    assert running.returncode == 0, f"{study} failed"
    return time.perf_counter() - started, most / 2**30


def study_file(name, home):
    """A named set as it is. MSK-MET's lung cancers are written as files, which any version reads."""
    if name == "all_of_msk_met":
        (home / "all.yaml").write_text("data: {cohort: msk_met}")
        return home / "all.yaml"
    if name != "msk_lung":
        return name
    cohort = st.load_cohort("msk_met", keep={"tumor_type": ["LUAD"]})
    cohort.mutations.to_csv(home / "matrix.csv")
    pd.DataFrame(cohort.survival[["time", "event", "age"]]).to_csv(
        home / "clinical.csv", index_label="patient"
    )
    (home / "lung.yaml").write_text(
        "data: {mutations: matrix.csv, survival: clinical.csv}\nnbs: {n_clusters: 3}"
    )
    return home / "lung.yaml"


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--against", type=Path)
    parser.add_argument(
        "studies", nargs="*", default=["glioma", "msk_lung", "ovarian", "prostate", "all_of_msk_met"]
    )
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.studies:
            study = study_file(name, Path(scratch))
            seconds, peak = run(study, scratch)
            print(f"{name}: {seconds:.0f} s, {peak:.2f} GB", flush=True)
            if given.against and name != "all_of_msk_met":
                theirs, peak = run(study, scratch, given.against.resolve())
                print(
                    f"  the other version: {theirs:.0f} s, {peak:.2f} GB; ratio {theirs / seconds:.2f}",
                    flush=True,
                )
