"""A column must fit its parameter and the count."""

import grpc
import pytest
from randen.v1 import random_pb2

from tests.support.rpcs import send

MEANS = {"parameter": "mean", "reals": [1, 2]}


@pytest.mark.parametrize(
    "fields, words",
    [
        ({"gamma": {}, "each": [MEANS]}, 'is "mean"; for gamma it must be shape or scale'),
        ({"poisson": {"mean": 0}, "each": [MEANS]}, "poisson.mean, which is already given"),
        ({"poisson": {}, "each": [MEANS, MEANS]}, "each[1] is for poisson.mean, which is already"),
        ({"poisson": {}, "each": [MEANS], "count": 3}, "has 2 entries"),
        ({"poisson": {}, "each": [MEANS | {"integers": [1]}]}, "takes reals, not integers"),
        ({"integer": {}, "each": [MEANS | {"parameter": "max"}]}, "takes integers, not reals"),
        ({"multivariate_normal": {}, "each": [MEANS]}, "which is a list"),
    ],
)
def test_a_column_that_does_not_fit(daemon, fields, words):
    with pytest.raises(grpc.RpcError) as refused:
        send(daemon, "GetNumbers", random_pb2.GetNumbersRequest(**{"count": 2} | fields))
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert words in refused.value.details()
