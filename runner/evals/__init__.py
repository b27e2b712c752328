"""Running a suite of cases against a model, and scoring each by its end state."""
