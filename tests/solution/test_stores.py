import json
import shutil

import farkle_solver as fs


def test_store_info_gives_the_format_version_of_the_store(pytestconfig, tmp_path):
    store = shutil.copytree(pytestconfig.rootpath / "tests/stores/format_1.zarr", tmp_path / "a")
    assert fs.store_info(store).format_version == 1
    group = json.loads((store / "zarr.json").read_text())
    group["attributes"]["format_version"] = 0  # older than any solver's own
    (store / "zarr.json").write_text(json.dumps(group))
    assert fs.store_info(store).format_version == 0
