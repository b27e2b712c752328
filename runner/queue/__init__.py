"""Batches, and the durable queue that workers take their tasks from."""

MOST_PRIORITY = 1000
TAKEOVER_SECONDS = 30
