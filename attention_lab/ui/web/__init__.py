"""HTTP: the Gradio app, its routes, and the gate in front of them."""
