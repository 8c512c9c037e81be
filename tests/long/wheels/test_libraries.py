"""`session.numpy()` in the libraries that take NumPy's generators."""

import numba
import numpy as np
import pandas as pd
import pytest
import randen
from scipy import optimize, stats
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_score

CLIENT = randen.Client.in_process()


def scipy_sample(rng):
    return stats.skewnorm(3).rvs(5, random_state=rng)


def scipy_bootstrap(rng):
    return stats.bootstrap([np.arange(20.0)], np.std, n_resamples=99, rng=rng).standard_error


def scipy_optimise(rng):
    return optimize.differential_evolution(
        optimize.rosen, [(0, 2)] * 3, maxiter=2, rng=rng, polish=False
    ).x


def scipy_sobol(rng):
    """It spawns from the generator's seed sequence."""
    return stats.qmc.Sobol(2, rng=rng).random(4)


def pandas_sample(rng):
    return pd.DataFrame({"n": range(1000)}).sample(5, random_state=rng).n


def scikit_learn(rng):
    """Its workers get the RandomState in a pickle."""
    state = np.random.RandomState(rng.bit_generator)
    x, y = make_classification(random_state=state)
    forest = RandomForestClassifier(5, random_state=state)
    folds = KFold(2, shuffle=True, random_state=state)
    return cross_val_score(forest, x, y, cv=folds, scoring="neg_brier_score", n_jobs=2)


@pytest.mark.parametrize(
    "job", [scipy_sample, scipy_bootstrap, scipy_optimise, scipy_sobol, pandas_sample, scikit_learn]
)
def test_a_session_decides_the_result(job):
    first, again, other = (job(CLIENT.session(seed=seed).numpy()) for seed in "aab")
    assert np.array_equal(first, again) and not np.array_equal(first, other)
    assert not np.array_equal(job(CLIENT.numpy()), job(CLIENT.numpy()))


def test_scipy_can_reset_a_fresh_engine():
    engine = stats.qmc.LatinHypercube(2, rng=CLIENT.numpy())
    assert np.array_equal(engine.random(4), engine.reset().random(4))


def test_numba_draws_what_numpy_does():
    def walk(rng):
        return [rng.random(), rng.standard_normal(), float(rng.integers(0, 6)), rng.random()]

    compiled, plain = (CLIENT.session(seed="walk").numpy() for _ in range(2))
    assert numba.njit(walk, nogil=True)(compiled) == walk(plain)
    assert compiled.bit_generator.state == plain.bit_generator.state
