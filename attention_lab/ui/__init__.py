"""The page: Gradio is the shell, each tab has a file here, and static/ draws what they send."""
