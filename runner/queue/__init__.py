"""Batches, and the durable queue that workers take their tasks from."""
