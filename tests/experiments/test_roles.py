import numpy as np
import pytest

from attention_lab import InputError, head_roles
from attention_lab.experiments.roles import measure_roles

SOURCE = "<s> a b c d </s>"


def looking_at(*keys):
    return np.eye(6)[list(keys)]


NEXT = looking_at(0, 2, 3, 4, 5, 0)


def test_a_head_is_named_for_where_it_looks_with_edge_rows_left_out(made_run):
    heads = [looking_at(3, 0, 1, 2, 3, 3), NEXT, np.eye(6), looking_at(1, 0, 5, 0, 5, 1), looking_at(*[2] * 6)]
    roles = measure_roles([(made_run(SOURCE, encoder=[heads]), [])])["encoder"]
    assert [roles.label(0, head) for head in range(5)] == ["previous", "next", "self", "special", None]
    assert roles.shares["special"].tolist() == [[0.25, 0.25, 0, 1, 0]]


@pytest.mark.parametrize(("clean", "label"), [(9, "next"), (8, None)])
def test_a_label_takes_nine_rows_in_ten(made_run, clean, label):
    runs = [(made_run(SOURCE, encoder=[[NEXT if index < clean else np.eye(6)]]), []) for index in range(10)]
    roles = measure_roles(runs)["encoder"]
    assert (roles.label(0, 0), roles.sentences) == (label, 10)


def test_an_aligned_head_reads_the_source_word_at_the_step_that_writes_its_translation(made_run):
    run = made_run(SOURCE, "<s> D A x </s>", cross=[[looking_at(4, 1, 2, 2), looking_at(2, 4, 1, 2)]])
    shares = measure_roles([(run, [("d", "D"), ("a", "A")])])["cross"].shares
    assert shares["aligned"].tolist() == [[1, 0]]
    assert set(shares) == {"aligned", "special"}


def test_the_sentences_can_be_ones_own(tiny_classifying):
    assert head_roles(tiny_classifying, ["good film", "tea"])["encoder"].sentences == 2


@pytest.mark.parametrize(("sentences", "message"), [([], "at least one"), ("tea", "list of str")])
def test_it_needs_a_list_of_sentences(tiny_classifying, sentences, message):
    with pytest.raises(InputError, match=message):
        head_roles(tiny_classifying, sentences)
