import numpy as np

from lib3d.geometry.directions import dots, units


def test_units_keep_their_direction_and_a_zero_stays_zero():
    assert units([[3, 0, 4], [0, 0, 0]]).tolist() == [[0.6, 0, 0.8], [0, 0, 0]]
    assert units((0, -2, 0)).tolist() == [0, -1, 0]


def test_dots_pair_many_vectors_with_one():
    assert dots(np.array([[1.0, 2, 3], [0, -1, 0]]), np.array([4.0, 5, 6])).tolist() == [[32], [-5]]
