"""Execute the notebooks on their demos, and keep the outputs in them."""

import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from stratalyst.workflow.kernel import kernel_manager

os.environ["TQDM_DISABLE"] = "1"
with tempfile.TemporaryDirectory() as scratch:
    for path in sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb")):
        print(path.name, flush=True)
        notebook = nbformat.read(path, 4)
        where = {"metadata": {"path": scratch}}
        NotebookClient(notebook, kernel_manager(), record_timing=False, resources=where).execute(
            cleanup_kc=True
        )
        nbformat.write(notebook, path)
