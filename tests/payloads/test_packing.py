import numpy as np
from numpy.testing import assert_array_equal

from attention_lab.payloads.packing import pack_flags, pack_maps


def test_small_maps_arrive_exactly_whatever_their_order_in_memory(received):
    values = np.random.default_rng(0).normal(size=(2, 40, 32)).astype(np.float32).mT
    assert_array_equal(received(pack_maps(values)), values)


def test_flags_arrive_exactly_when_they_do_not_fill_a_byte(received):
    flags = (np.random.default_rng(0).random((3, 7)) < 0.5).T
    assert_array_equal(received(pack_flags(flags)), flags)


def test_large_maps_travel_as_bytes_each_to_its_own_scale_with_0_kept(received):
    sizes = np.array([[100, 1], [1e-4, 0]])[..., None, None]
    values = np.tril(np.random.default_rng(0).uniform(-1, 1, (2, 2, 41, 41)) * sizes).astype(np.float32)
    packed = pack_maps(values)
    assert "bytes" in packed
    assert (np.abs(received(packed) - values) <= sizes / 250).all()
    assert not received(packed)[values == 0].any()
