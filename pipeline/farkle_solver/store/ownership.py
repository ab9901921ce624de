"""Which files may be deleted: a store's own, and those that are nobody's data.

Names run from the store's root. They are those of files, so `._old/notes` is no litter.
"""

import re
from collections.abc import Iterable

from farkle_solver.store.disk import PARTIAL

_RUN_NODES = r"checkpoint(/signed|/scratch|/sweeps(/[^/]+(/offered)?)?)?"
# What file browsers put in any folder that they show. S3 may list a folder with an empty last part.
_BROWSERS = r"(.*/)?(\.DS_Store|Thumbs\.db|desktop\.ini|\.directory|)"


def is_litter(name: str) -> bool:
    """Whether a place that holds this file is still empty. A killed first write leaves one."""
    return bool(re.fullmatch(rf"{_BROWSERS}|zarr(\.json)?{PARTIAL}", _owner(name)))


def is_own(name: str, arrays: Iterable[str] | None = None) -> bool:
    """Whether a file is litter, or part of a store with these arrays: by default, with any."""
    node = "|".join([_RUN_NODES, *(["[^/]+"] if arrays is None else map(re.escape, arrays))])
    own = rf"zarr\.json|({node})/(zarr(\.json)?{PARTIAL}|zarr\.json|c(/\d+)*({PARTIAL})?)"
    own += rf"|checkpoint/scratch/[^/]+\.npy\.blosc({PARTIAL})?"
    if (owner := _owner(name)) != name:
        own += f"|{node}"  # a folder has a companion too
    return is_litter(name) or bool(re.fullmatch(own, owner))


def _owner(name: str) -> str:
    """On some disks and in archives, macOS gives `X` a companion `._X`, and the root `._.`."""
    return "" if name == "._." else re.sub(r"(^|/)\._([^/]+)\Z", r"\1\2", name)
