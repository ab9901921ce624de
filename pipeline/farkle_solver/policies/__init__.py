"""Ways to play, and exact or simulated matches between them."""

# Each of these files makes its policies known to `Policy.of`.
import farkle_solver.policies.functions
import farkle_solver.policies.graded
import farkle_solver.policies.optimal
import farkle_solver.policies.replies
import farkle_solver.policies.sheet.fitting
import farkle_solver.policies.thresholds  # noqa: F401
