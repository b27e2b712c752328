"""Hotdesk: a throwaway Linux desktop for each task, and an agent to work it."""
