"""Valid session requests of every kind, in JSON form, small enough for the model."""

import math
import random
from base64 import b64encode

from tests.support.daemon import KEY_ID
from tests.support.model.draw import BLOCK
from tests.support.model.randen_stream import SEGMENT


class RandomRequests(random.Random):
    def scale(self, bits):
        """A positive number whose bit length is uniform."""
        return max(self.getrandbits(self.randint(1, bits)), 1)

    def real(self, exponent):
        return math.ldexp(self.uniform(0.5, 1), self.randint(-exponent, exponent))

    def text(self, most=12):
        return "".join(self.choices("abcxyz019 /.\0é€🎲", k=self.randint(1, most)))

    def weights(self, size):
        exponent = self.choice([2, 30, 1020])
        weights = [self.real(exponent) * (self.random() < 0.8) for _ in range(size - 1)]
        weights.insert(self.randrange(size), self.real(exponent))
        return weights

    def items(self, size):
        return [b64encode(self.randbytes(self.randrange(5))).decode() for _ in range(size)]

    def session(self, draw=True):
        root = self.choice(
            [
                {"seed": self.text()},
                {"seed": self.text(200), "keyId": KEY_ID},
                {"exported": b64encode(self.randbytes(32)).decode()},
            ]
        )
        path = [self.text() for _ in range(self.randrange(3))]
        return root | {"path": path, "draw": self.scale(64) if draw else 0}

    def slice_of_sequence(self):
        return {"offset": self.scale(45) * BLOCK + self.scale(7), "count": self.scale(10)}

    def slice_of(self, size, most):
        offset = self.randrange(min(size, most))
        return {"offset": offset, "count": min(self.scale(6), size - offset)}

    def GetBytes(self):
        return {"offset": self.scale(45) * SEGMENT + self.scale(13), "size": self.scale(13)}

    def StreamBytes(self):
        return self.GetBytes() | {"chunkSize": 60 + self.scale(12)}

    def Shuffle(self):
        if self.random() < 0.3:
            return {"items": self.items(self.scale(8))}
        size = self.scale(self.choice([24, 64]))
        return {"size": size} | self.slice_of(size, 2000 if size <= 10**6 else size)

    def Permute(self):
        size = self.scale(self.choice([20, 64]))
        return {"size": size} | self.slice_of(size, 2000 if size <= 2**16 else size)

    def Sample(self):
        size = self.scale(11)
        request = self.choice(
            [
                {"population": self.scale(64)},
                {"population": size},
                {"items": self.items(size)},
                {"weights": self.weights(size)},
                {"weights": self.weights(size), "items": self.items(size)},
            ]
        )
        if self.random() < 0.5:
            return request | self.slice_of_sequence() | {"withReplacement": True}
        size = request.get("population", size) - request.get("weights", []).count(0)
        return request | self.slice_of(size, 2000)

    def GetNumbers(self):
        span = self.scale(64)
        start = self.randint(-(2**63), 2**63 - span)
        exponent = self.choice([3, 60, 990])
        low, high = sorted(self.real(exponent) * self.choice([-1, 1]) for _ in range(2))
        return self.slice_of_sequence() | self.choice(
            [
                {"integer": {"min": start, "max": start + span - 1}},
                {"uniform": {"min": low, "max": high}},
                {"normal": {"mean": low, "stddev": abs(high)}},
                {"exponential": {"rate": abs(high)}},
                {"bernoulli": {"p": self.random() ** 3}},
            ]
        )

    def GetTokens(self):
        alphabet = "".join(dict.fromkeys("ab" + self.text(20)))
        kind = self.choice(
            [{"uuid": {}}, {"text": {"length": self.scale(6), "alphabet": alphabet}}]
        )
        return kind | {"offset": self.scale(30) * BLOCK + self.scale(4), "count": self.scale(5)}

    def Assign(self):
        weights = self.weights(self.scale(3))
        arms = [{"name": f"{self.text()}#{n}", "weight": w} for n, w in enumerate(weights)]
        return {"arms": arms, "units": [self.text() for _ in range(self.scale(8))]}

    def request(self, rpc):
        return getattr(self, rpc)() | {"session": self.session(rpc not in ("Permute", "Assign"))}
