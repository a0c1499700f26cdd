import math

import numpy as np
import plotly.express as px


def positional_encoding(length, d_model):
    table = np.zeros((length, d_model))
    for position in range(length):
        for column in range(0, d_model, 2):
            angle = position * math.exp(-math.log(10000) * column / d_model)
            table[position, column : column + 2] = math.sin(angle), math.cos(angle)
    return table


def plot_encoding(encoding):
    figure = px.imshow(encoding.T, labels={"x": "Position", "y": "Dimension"})
    figure.show()
    return figure
