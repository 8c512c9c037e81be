"""A test of fit that needs a CDF at only a few dozen points, and the twins that it must catch."""

import numpy as np
from scipy import stats

# A fair sampler fails about once in 10^9 seeds, and the seeds are fixed.
UNLIKELY = 1e-9


def edges_from(pilot):
    """Bounds for cells of equal chance, and for ever rarer ones in both tails.

    The pilot is another sample than the one tested, so the cells are fair whatever it holds.
    """
    ordered, size = np.sort(pilot), len(pilot)
    rare = 2 ** np.arange(size.bit_length() - 6) - 1
    edges = ordered[np.r_[rare, size - 1 - rare, np.arange(1, 32) * size // 32]]
    if edges.dtype.kind == "i":
        # The largest integer also stands for all that are larger.
        return np.unique(np.r_[edges[edges < 2**63 - 1], edges[edges > -(2**63)] - 1])
    # Next to 0, 1 and infinity a value's last bit can decide much of the probability.
    size = np.clip(abs(edges), 1e-300, 1e300)
    size[(size > 1 - 1e-12) & (size <= 1)] = 1 - 1e-12
    return np.unique(np.copysign(size, edges))


def binomial_tail(counts, trials, chances):
    chances = np.clip(chances, 0, 1)
    lower = stats.binom.cdf(counts, trials, chances)
    return 2 * np.minimum(lower, stats.binom.sf(counts - 1, trials, chances)).min()


class Cells:
    """`below[i]` is the chance of a value of at most `edges[i]`."""

    def __init__(self, edges, below):
        self.edges, self.below = edges, np.array(below, float)
        self.chances = np.diff(self.below, prepend=0, append=1)
        assert self.chances.min() > -1e-12, "the reference is no CDF"

    def p_value(self, values):
        """The least of three: exact tests of each cell and each edge, and chi-squared."""
        size = len(values)
        below = np.searchsorted(np.sort(values), self.edges, side="right")
        counts = np.diff(below, prepend=0, append=size)
        expected = self.chances * size
        full = expected >= 200
        chi_squared = ((counts[full] - expected[full]) ** 2 / expected[full]).sum()
        return min(
            binomial_tail(counts, size, self.chances) * len(counts),
            binomial_tail(below, size, self.below) * len(counts),
            stats.chi2.sf(chi_squared, full.sum()),
        )

    def fits(self, values):
        return self.p_value(values) > UNLIKELY

    def tilted(self, values):
        """A twin that now and then takes the larger of two values: 1 in 20 times, or less often
        in a larger sample, or more often if nearly all values are equal."""
        share = 12 / np.sqrt(len(values) * (self.below * (1 - self.below)).max())
        assert share < 1, "too few values differ for a test of fit"
        twin, some = values.copy(), int(share * len(values))
        twin[:some] = np.maximum(values[:some], np.roll(values, len(values) // 2)[:some])
        return twin

    def without_tails(self, values):
        """Twins that each lack a far tail, of some 60 values or more, if there is such a tail."""
        expected = self.below * len(values)
        middle = np.sort(values)[len(values) // 2]
        for edge in self.edges[(expected >= 60) & (self.edges < middle)][:1]:
            yield np.where(values <= edge, middle, values)
        for edge in self.edges[(len(values) - expected >= 60) & (self.edges >= middle)][-1:]:
            yield np.where(values > edge, middle, values)

    def check(self, values):
        assert self.fits(values), f"p = {self.p_value(values):.1e}"
        for twin in self.tilted(values), *self.without_tails(values):
            assert not self.fits(twin), "the test misses a biased twin"


def cells_for(cdf, pilot):
    edges = edges_from(pilot)
    return Cells(edges, [cdf(edge) for edge in edges.tolist()])


def unit_cells(size):
    """For values that should be uniform from 0 to 1."""
    edges = edges_from((np.arange(size) + 0.5) / size)
    return Cells(edges, edges)


def strongest_correlation(values):
    """Between being above the median here and some way on, in deviations, over all distances."""
    above = values > np.median(values)
    spectrum = np.fft.rfft((above - above.mean()) / above.std())
    return abs(np.fft.irfft(abs(spectrum) ** 2)[1 : len(values) // 2]).max() / len(values) ** 0.5


def check_independent(values):
    assert strongest_correlation(values) < 8
    twin = values.copy()
    twin[8::16] = twin[:-8:16]
    assert strongest_correlation(twin) > 8, "the test misses a twin that repeats values"
