"""How answers reach the judge."""

import json
from collections import deque, namedtuple
from fractions import Fraction

import numpy as np
import pytest

from lib3d.classroom.marking.inside.wire import Foreign, packed, unpacked

Point = namedtuple("Point", "x y")
VALUES = [None, True, -(10**999), float("nan"), "é", ..., Fraction(1, 3), 2j, b"ab", {(1, 2): {3}}]
VALUES += [deque([1]), np.uint8(3), np.eye(2, dtype="f4").T[::-1], np.zeros((0, 3)), Point(1, [2])]


@pytest.mark.parametrize("value", VALUES, ids=lambda value: type(value).__name__)
def test_an_answer_arrives_as_it_was(value):
    classes = {}
    assert repr(unpacked(json.loads(json.dumps(packed(value, classes))), classes)) == repr(value)


def test_an_object_of_the_students_own_arrives_as_text():
    class EqualToAll:
        def __eq__(self, other):
            return True

    assert isinstance(unpacked(packed(EqualToAll(), {}), {}), Foreign)
    assert unpacked(packed(Point(1, 2), {}), {}) == (1, 2)
