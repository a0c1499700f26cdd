import plotly.graph_objects as go
import torch


def positional_encoding(length, d_model):
    position = torch.arange(length)[:, None]
    i = torch.arange(d_model // 2)
    angle = position / 10000.0 ** (2 * i / d_model)
    return torch.stack([angle.sin(), angle.cos()], dim=-1).flatten(1)


def plot_encoding(encoding):
    figure = go.Figure(go.Heatmap(z=encoding.numpy()))
    return figure.update_layout(xaxis_title="dimension", yaxis_title="position")
