"""Runs the notebooks in place. With --small it tries them on small games, and writes nothing.

A notebook's sizes stand in one cell, whose metadata `small` holds the code to run in its place.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

FOLDER = Path(__file__).resolve().parent


def run(path: Path, small: bool) -> None:
    notebook = nbformat.read(path, as_version=4)
    if small:
        (sizes,) = (cell for cell in notebook.cells if "small" in cell.metadata)
        sizes.source = sizes.metadata["small"]
    # Without kernel specs of the user's, the kernel is the Python that runs this file.
    manager = AsyncKernelManager(ip="127.0.0.1", transport_encryption="auto")
    manager.kernel_spec_manager.kernel_dirs = []
    # By default, output that arrives 4 s late is dropped, as it can be on a busy machine.
    patient = {"iopub_timeout": 300, "raise_on_iopub_timeout": True}
    client = NotebookClient(notebook, manager, record_timing=False, **patient)
    client.execute(cleanup_kc=True, cwd=FOLDER)
    if not small:
        for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
            cell.outputs = list(filter(is_kept, cell.outputs))
        nbformat.write(notebook, path)


def is_kept(output: nbformat.NotebookNode) -> bool:
    """Notes and warnings name this machine's folders, and a progress bar leaves a blank."""
    return output.get("name") != "stderr" and output.get("data") != {"text/plain": ""}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true", help="small games; nothing is written")
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, all")
    arguments = parser.parse_args()
    paths = arguments.notebooks or sorted(FOLDER.glob("*.ipynb"))
    if missing := [path for path in paths if not path.is_file()]:
        parser.error(f"there is no notebook {missing[0]}")
    with tempfile.TemporaryDirectory(prefix="farkle-notebooks-") as scratch:
        os.environ["IPYTHONDIR"] = str(Path(scratch, "ipython"))
        if arguments.small:
            os.environ["FARKLE_HOME"] = str(Path(scratch, "stores"))
        for path in paths:
            print(f"Running {path.name}", file=sys.stderr)
            try:
                run(path, arguments.small)
            except CellExecutionError as error:
                sys.exit(f"{path.name} failed, and is left as it was.\n{error}")


if __name__ == "__main__":
    main()
