"""The model's own primitives, against OpenSSL's and published values."""

import math
import random

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

from tests.support.model.aes import aesenc
from tests.support.model.distributions import log
from tests.support.model.primitives import chacha20, siphash24


def test_aes_round_is_round_1_of_fips_197_appendix_b():
    state = bytes.fromhex("193de3bea0f4e22b9ac68d2ae9f84808")
    key = bytes.fromhex("a0fafe1788542cb123a339392a6c7605")
    after = bytes.fromhex("a49c7ff2689f352b6b5bea43026a5049")
    assert aesenc(bytes(16) + state, bytes(16) + key) == b"\x63" * 16 + after


def test_chacha20_is_openssls():
    key = bytes(range(32))
    openssl = Cipher(algorithms.ChaCha20(key, bytes(16)), None).encryptor()
    assert chacha20(key, 2176) == openssl.update(bytes(2176))


def test_siphash_gives_the_example_in_its_paper():
    assert siphash24(bytes(range(16)), bytes(range(15))) == 0xA129CA6149BE45E5


def test_log_is_within_three_ulps_of_the_librarys():
    rng = random.Random(1)
    for x in (rng.random() ** rng.choice([1, 8]) for _ in range(5000)):
        assert abs(log(x) - math.log(x)) <= 3 * math.ulp(math.log(x))
