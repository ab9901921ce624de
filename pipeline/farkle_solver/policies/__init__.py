"""Ways to play, and exact or simulated matches between them."""

# Each of these files makes its policies known to `Policy.of`.
import farkle_solver.policies.exact.replies
import farkle_solver.policies.named.borrowed
import farkle_solver.policies.named.functions
import farkle_solver.policies.named.graded
import farkle_solver.policies.named.optimal
import farkle_solver.policies.named.thresholds
import farkle_solver.policies.sheet.fitting  # noqa: F401
