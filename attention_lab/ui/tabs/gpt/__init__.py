"""The experiments of the lessons that lead from the paper to a chat model. Each is a section of a tab."""
