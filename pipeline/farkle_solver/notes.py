"""The package's one logger, for progress and for notes that do not stop the work."""

import logging

log = logging.getLogger("farkle_solver")
