import torch

from attention_lab.model import PAD, causal_mask, padding_mask, window_mask

CPU = torch.device("cpu")


def test_padding_is_hidden_from_every_head_and_query():
    assert padding_mask(torch.tensor([[2, 5, 3], [2, 3, PAD]])).int().tolist() == [[[[1, 1, 1]]], [[[1, 1, 0]]]]


def test_a_causal_query_sees_itself_and_the_past():
    assert causal_mask(3, CPU).int().tolist() == [[1, 0, 0], [1, 1, 0], [1, 1, 1]]


def test_a_window_reaches_as_far_on_both_sides():
    assert window_mask(4, 1, CPU).int().tolist() == [[1, 1, 0, 0], [1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 1]]


def test_a_window_runs_from_the_token_alone_to_no_mask():
    assert window_mask(4, 0, CPU).equal(torch.eye(4, dtype=torch.bool))
    assert window_mask(4, 3, CPU).all()
