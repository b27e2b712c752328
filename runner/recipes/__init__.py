"""Recipes: flows that are written down once and repeated with no model."""
