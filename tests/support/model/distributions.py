"""Integers and reals. Each sampler takes a Reader and returns one value."""

import math
import struct


def bits(x):
    return struct.unpack("<Q", struct.pack("<d", x))[0]


def real(n):
    return struct.unpack("<d", struct.pack("<Q", n))[0]


def fraction(w):
    return (w >> 12) / 2**52


def before(x):
    return math.nextafter(x, -math.inf)


def mantissa_and_exponent(x):
    m, e = math.frexp(x)
    return 2 * m, e - 1


def below(reader, n):
    b, read = (32, reader.half) if n <= 2**32 else (64, reader.word)
    while (product := read() * n) % 2**b < 2**b % n:
        pass
    return product >> b


def bernoulli(reader, p):
    while True:
        p *= 2**32
        digit, h = math.floor(p), reader.half()
        if h != digit:
            return int(h < digit)
        p -= digit
        if p == 0:
            return 0


def unit(reader):
    w = reader.word()
    zeros = min(64 - w.bit_length(), 12)
    if zeros == 12:
        v = 0
        while v == 0 and zeros < 1022:
            v = reader.word()
            zeros += 64 - v.bit_length()
    return 0.0 if zeros >= 1022 else real((1022 - zeros) << 52 | w % 2**52)


def uniform(reader, minimum, maximum):
    return scaled(unit(reader), minimum, maximum)


def scaled(share, minimum, maximum):
    factor = 2 if math.isinf(maximum - minimum) else 1
    low, high = minimum / factor, maximum / factor
    distance = share * (high - low)
    x = low + distance
    if x - low > distance:
        x = before(x)
    last = before(high)
    return (x if x < last else last) * factor


def log(x):
    m, e = mantissa_and_exponent(x)
    if m > 1.4142135623730951:
        m, e = m * 0.5, e + 1
    s = (m - 1) / (m + 1)
    series = 0
    for k in range(21, 0, -2):
        series = series * (s * s) + 1 / k
    return e * 0.6931471805599453 + (2 * s) * series


def waiting(w):
    return 0 - log(1 - fraction(w))


class Ziggurat:
    def __init__(self):
        self.width, self.bottom = [self.A / self.Y, self.R], [None, self.Y]
        for _ in range(2, 1024):
            self.bottom.append(self.bottom[-1] + self.A / self.width[-1])
            self.width.append(self.inverse(self.bottom[-1]))
        self.width.append(0.0)
        self.bottom.append(1.0)

    def __call__(self, reader):
        width, bottom = self.width, self.bottom
        while True:
            w = reader.word()
            i = w % 1024
            z = fraction(w) * width[i]
            if z < width[i + 1]:
                break
            if i == 0:
                z = self.tail(reader)
                break
            y = bottom[i] + fraction(reader.word()) * (bottom[i + 1] - bottom[i])
            if z < self.inverse(y):
                break
        return -z if self.signed and w >> 10 & 1 else z


class Normal(Ziggurat):
    R, Y, A = 4.038849846109504, 0.0002869639270833275, 0.001226324646353088
    signed = True

    def inverse(self, y):
        return math.sqrt(-2 * log(y))

    def tail(self, reader):
        while True:
            a = waiting(reader.word()) / self.R
            if 2 * waiting(reader.word()) > a * a:
                return self.R + a


class Exponential(Ziggurat):
    R, Y, A = 9.256164544265543, 9.552098997961006e-05, 0.0009796789906620208
    signed = False

    def inverse(self, y):
        return -log(y)

    def tail(self, reader):
        return self.R + waiting(reader.word())


normal = Normal()
exponential = Exponential()
