"""What a type checker must see. `./dev lint` runs mypy on it; nothing runs it."""

from typing import Any

import numpy as np
import randen
from numpy.typing import NDArray
from typing_extensions import assert_type


def blocking(client: randen.Client) -> None:
    session = client.session(seed="p").child("q").with_timeout(1)
    assert_type(session, randen.Session)
    assert_type(client.bytes(1), bytes)
    assert_type(session.normal((2, 3), mean=[1, 2, 3]), NDArray[np.float64] | Any)
    assert_type(session.cursor().next(), randen.Session)
    assert_type(session.cursor().shuffled([1]), list[int])
    assert_type(session.cursor().next_child().child(3), randen.Session)
    reals: NDArray[np.float64] = np.zeros(9)
    assert_type(session.sample(reals, 2), NDArray[np.float64])
    assert_type(session.choice(["a"]), str)
    assert_type(randen.Client.in_process(), randen.Client)
    assert_type(session.numpy(), np.random.Generator)
    assert_type(session.reservoir(iter([1]), 1), list[int])
    with client.batch() as batch:
        assert_type(batch.bytes(1), randen.Pending[bytes])
        assert_type(batch.of(session).sample([1.5], 1).result(), list[float])
    rng = next(client.rngs()).child("a")
    assert_type(rng.integer(1, 6), int)
    assert_type(rng.shuffled(["a"]), list[str])
    assert_type(rng.numpy(), np.random.Generator)
    assert_type(session.rng().reservoir(iter([1]), 1), list[int])
    # In strict mode an unused `ignore` is an error, so each of these must be refused.
    client.bytes("1")  # type: ignore[arg-type]
    client.integers(1)  # type: ignore[call-arg]
    session.cursor().permute(1)  # type: ignore[attr-defined]


async def awaited(client: randen.AsyncClient) -> None:
    session = (await client.open_session()).child("q")
    assert_type(session, randen.AsyncSession)
    assert_type(await session.arm("u", {"a": (0, 10)}), str | Any)
    assert_type(await session.cursor().shuffled([1]), list[int])
    assert_type((await anext(client.rngs())).choice([1]), int)
    assert_type(await session.rng(), randen.Rng)
    async for chunk in session.stream():
        assert_type(chunk, bytes)
