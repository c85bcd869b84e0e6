"""A study's own folder: its notebooks and its parameter file."""

import json
from importlib.resources import files
from pathlib import Path

from stratalyst.storage.files import read_json, safe_name, set_aside, write_json
from stratalyst.workflow.parameters import CHOICE
from stratalyst.workflow.settings import shipped


def start_study(folder: Path) -> list[Path]:
    """Give a study today's notebooks, and parameters if it has none. Gives the copies that were set aside."""
    kept = []
    for notebook in sorted(shipped("notebooks").glob("*.ipynb")):
        content, target = read_json(notebook), folder / "notebooks" / notebook.name
        for cell in [cell for cell in content["cells"] if cell["cell_type"] == "code"]:
            source = [line.replace('study = "demo"', 'study = "../params.yaml"') for line in cell["source"]]
            cell.update(source=source, outputs=[], execution_count=None)
        if target.exists() and target.read_text("utf-8") != json.dumps(content, indent=1, ensure_ascii=False):
            kept.append(set_aside(target))
        write_json(target, content)
    write_json(folder / "notebooks" / CHOICE, {"study": "../params.yaml"})
    if not (folder / "params.yaml").exists():
        name = json.dumps(safe_name(folder.resolve().name), ensure_ascii=False)
        commented = files(__package__).joinpath("params.yaml").read_text("utf-8")
        (folder / "params.yaml").write_text(commented.replace("my_study", name), "utf-8")
    return kept
