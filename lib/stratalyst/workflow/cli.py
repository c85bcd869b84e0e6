"""The command line. Each command imports what it needs when it runs, so that help is instant."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click

from stratalyst import __version__
from stratalyst.errors import InputError

say = partial(click.echo, err=True)


@contextmanager
def _plain_errors(prefix: str = "") -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        raise click.ClickException(f"{prefix}{error}") from None


def _overrides(pairs: tuple[str, ...]) -> dict:
    from stratalyst.checking import parse_yaml
    from stratalyst.workflow.settings import merge, nested

    changes: dict = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as nbs.n_clusters=3, not {pair!r}.")
        changes = merge(changes, nested(key.strip(), parse_yaml(value, f"--set {key}")))
    return changes


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Cancer subtypes and stable biomarkers, with held-out evidence. For research use only."""


@main.command()
@click.argument("studies", nargs=-1, required=True)
@click.option("--out", type=click.Path(path_type=Path), help="The folder for results.  [default: results]")
@click.option(
    "--set", "pairs", multiple=True, metavar="KEY=VALUE", help="Change a parameter: nbs.n_clusters=3."
)
def run(studies: tuple[str, ...], out: Path | None, pairs: tuple[str, ...]) -> None:
    """Run STUDIES: YAML files, or named sets such as demo, ovarian or colon.

    Notebooks that are up to date are skipped. A parameter that is given a list of values makes a sweep.
    """
    from stratalyst.workflow.kernel import Kernel
    from stratalyst.workflow.runner import Runner
    from stratalyst.workflow.settings import expand, merge, read_study

    planned, failed = [], []
    for study in studies:
        with _plain_errors(f"{study}: "):
            settings, source = read_study(study)
            runs = expand(merge(settings, _overrides(pairs) | ({"out": out} if out else {})), source)
            for parameters in runs:  # A missing file stops the command before any study runs.
                for spec in parameters.studies.values():
                    spec.files()
            planned.append((runs, source))
    folders = [parameters.folder for runs, _ in planned for parameters in runs]
    if twice := [folder for folder in folders if folders.count(folder) > 1]:
        raise click.ClickException(f"Two studies would both write {twice[0]}. Give each its own `name`.")
    with closing(Kernel()) as kernel:
        runner = Runner(kernel, say)
        for runs, source in planned:
            finished = []
            for parameters in runs:
                try:
                    finished.append(runner.study(parameters, source))
                    click.echo(finished[-1] / "report.html")
                except (InputError, OSError) as error:
                    failed.append(parameters.title)
                    say(f"Error: {parameters.title}: {error}")
            if len(runs) > 1 and finished:
                with _plain_errors():
                    click.echo(runner.summary(finished, runs[0].out / "summary", source) / "report.html")
    if failed:
        if len(folders) > 1:
            say(f"{len(failed)} of {len(folders)} runs failed: {'; '.join(failed)}")
        sys.exit(1)


@main.command()
@click.argument("run", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="A new CSV file.  [default: print]"
)
@click.option("--set", "pairs", multiple=True, metavar="KEY=VALUE", help="A key of `data`: gene_column=Gene.")
@click.option(
    "--genes",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The genes that were sequenced, if fewer than in training: a list, or a cBioPortal gene panel.",
)
@click.option(
    "--recentre",
    "--recenter",
    is_flag=True,
    help="For expression from another platform: give each gene its training mean and spread.",
)
def assign(
    run: Path, file: Path, out: Path | None, pairs: tuple[str, ...], genes: Path | None, recentre: bool
) -> None:
    """Give the patients in FILE the subtypes, or the classes, of a finished RUN or of a saved model."""
    from stratalyst.storage.cache import keep_set_up_on_disk
    from stratalyst.storage.models import load_model
    from stratalyst.storage.tables import as_csv, write_csv

    with _plain_errors():
        if out and out.exists():
            raise InputError(f"{out} exists already. Choose another name, or remove it.")
        keep_set_up_on_disk()
        model, changes = load_model(run), _overrides(pairs)
        data = changes.get("data", changes) | ({"genes": genes} if genes else {})
        table, account, words = model.assign_file(file, data, recentre)
        table.insert(3, "use", "research use only")
        for flag, flagged in table[table["flag"] != ""].groupby("flag"):
            account.note_patients(f"Flagged: {flag}", flagged.index)
        say(f"{account}\n{words}")
        write_csv(out, table) if out else click.echo(as_csv(table), nl=False)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Start a study in FOLDER, with the notebooks and a commented parameter file, or renew its notebooks."""
    from stratalyst.workflow.template import start_study

    with _plain_errors():
        path, existed = folder / "params.yaml", (folder / "params.yaml").exists()
        for copy in start_study(folder):
            click.echo(f"Your copy is kept as {copy}")
    opening = f"{path} is as it was. Run" if existed else f"Name your files in {path}, then run"
    click.echo(f"{opening}:  stratalyst run {path}")
