"""The three ways to draw a count. Each is made for fixed parameters, and called with a Seed."""

import math
from itertools import count

from tests.support.model.distributions import fraction
from tests.support.model.functions import excess, ln
from tests.support.model.seeds import height, inside, under

SEARCH_BELOW, WEIGH_BELOW = 32, 4096


class Search:
    start, total = 0, 1.0

    def __init__(self, mean, first, ratio):
        self.mean, self.first, self.ratio = mean, first, ratio

    def sums(self):
        chance = total = self.first
        for k in range(256):
            yield total
            chance = chance * (self.ratio(k) * (1 / (k + 1)))
            total = total + chance

    def __call__(self, W):
        u = fraction(W(0))
        return next((k for k, total in enumerate(self.sums()) if u < total), math.floor(self.mean))


class Weigh:
    def __init__(self, mean, variance, ratio):
        self.start = k = math.floor(max(mean - 9 * math.sqrt(variance), 0))
        chance, self.total, self.table = 1.0, 0.0, []
        while self.total + chance > self.total:
            self.total = self.total + chance
            self.table.append(self.total)
            chance = chance * (ratio(k) * (1 / (k + 1)))
            k = k + 1

    def sums(self):
        return self.table

    def __call__(self, W):
        point = fraction(W(0)) * self.total
        return next(k for k, total in enumerate(self.table, self.start) if point < total)


class Reject:
    def __init__(self, variance, cells):
        self.cells, self.deviation = cells, math.sqrt(variance)
        self.b = 1.15 + 2.53 * self.deviation
        self.a = 0.0248 * self.b - 0.08
        self.part = cells[0] - math.floor(cells[0])
        self.squeeze = 0.92 - 4.2 / self.b

    def hat(self, u):
        stretch = 1 / (0.5 - abs(u))
        return (2.83 * self.deviation + 1.5) / (self.a * (stretch * stretch) + self.b)

    def loss(self, step):
        loss = 0.0
        for i, cell in enumerate(self.cells):
            over = 0.5 - (step - self.part) if i % 2 else 0.5 + (step - self.part)
            z, t = cell + over, over * (1 / cell)
            if t <= -0.5:
                return math.inf
            loss = loss + (z * excess(t) + over * t - 1 / (24 * z))
        return loss

    def __call__(self, W):
        for r in count():
            v = W(2 * r)
            u = inside(v) - 0.5
            stretch = 1 / (0.5 - abs(u))
            step = math.floor((2 * self.a * stretch + self.b) * u + (self.part + 0.5))
            squeezed = abs(u) <= 0.43 and under(v, self.squeeze)
            if squeezed or ln(height(v, W(2 * r + 1)) * self.hat(u)) <= -self.loss(step):
                return math.floor(self.cells[0]) + step


def method_for(variance, first, ratio, cells):
    mean = cells[0]
    if mean < SEARCH_BELOW:
        return Search(mean, first(), ratio)
    return Weigh(mean, variance, ratio) if variance < WEIGH_BELOW else Reject(variance, cells)
