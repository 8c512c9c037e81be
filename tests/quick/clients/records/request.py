"""The request of tests/long/conformance/test_records.py."""

import sys

from randen import Rng

how, text = sys.argv[1:]
rng = Rng.from_seed(text) if how == "seed" else Rng.replay(text)
cards = rng.child("stół").child("deck").shuffled(["A", "K", "Q", "J"])
print("".join(cards))
print(rng.choice(cards))
print(rng.choice(cards, weights=[1, 2, 3, 0.5]))
print("".join(rng.sample(cards, 2)))
print(rng.integer(-5, 10**12))
print(int(rng.normal(mean=100, stddev=15) * 1e12))
print(str(rng.bernoulli(p=0.5)).lower())
print(rng.poisson(mean=40))
print(rng.uuids(1)[0])
print(rng.strings(1, length=8, alphabet="abc")[0])
rng.finish()
print(rng.export_record())
