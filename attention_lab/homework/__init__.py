"""The checker for exercises/. It names a mistake by matching the student's result with known wrong versions."""
