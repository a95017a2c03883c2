"""R's default random numbers, so that one seed draws the same rows here as there."""

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

_SCRAMBLE_STEPS = 51
_KEY_LENGTH = 624


def _twister(state: Any) -> np.random.MT19937:
    twister = np.random.MT19937(0)
    twister.state = state
    return twister


class RStream:
    """The Mersenne Twister after `set.seed(seed)`, with the sampling rule of R 3.6 and later."""

    def __init__(self, seed: int) -> None:
        key, value = [], seed
        for _ in range(_SCRAMBLE_STEPS + _KEY_LENGTH):
            value = (69069 * value + 1) % 2**32
            key.append(value)
        state = {"key": np.array(key[_SCRAMBLE_STEPS:], dtype=np.uint32), "pos": _KEY_LENGTH}
        self._twister = _twister({"bit_generator": "MT19937", "state": state})

    def fork(self) -> "RStream":
        """A stream that goes on from here without advancing this one."""
        forked = copy.copy(self)
        forked._twister = _twister(self._twister.state)
        return forked

    def uniforms(self, count: int) -> NDArray[np.float64]:
        return self._twister.random_raw(count) / 2**32

    def indices(self, below: int, count: int) -> Integers:
        """Draws with replacement from 0 to below - 1."""
        bits = (below - 1).bit_length()
        words = bits // 16 + 1
        accepted = [np.empty(0, dtype=np.int64)]
        # Asking only for what is still lacking leaves the stream exactly where R's would be.
        while count:
            tops = (self._twister.random_raw((count, words)) >> 16).view(np.int64)
            values = tops[:, 0]
            for word in range(1, words):
                values = values << 16 | tops[:, word]
            values = values & ((1 << bits) - 1)
            accepted.append(values[values < below])
            count -= len(accepted[-1])
        return np.concatenate(accepted)

    def index(self, below: int) -> int:
        """The same as `indices(below, 1)`, without the cost of arrays."""
        bits = (below - 1).bit_length()
        while True:
            value = 0
            for _ in range(bits // 16 + 1):
                value = value << 16 | self._twister.random_raw() >> 16
            if (value := value & ((1 << bits) - 1)) < below:
                return value

    def without_replacement(self, below: int, count: int) -> Integers:
        pool, drawn = list(range(below)), []
        for size in range(below, below - count, -1):
            at = self.index(size)
            drawn.append(pool[at])
            pool[at] = pool[size - 1]
        return np.array(drawn, dtype=np.int64)
