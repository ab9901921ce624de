"""The pipeline: plan, chunk tasks, schedule, cluster and store."""
