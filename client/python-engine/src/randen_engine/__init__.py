"""randend's draw library, for `randen.Client.in_process()`.

Use it through the package `randen` of the same release. Only pickles name it directly.
"""

from randen_engine._bit_generator import BitGenerator
from randen_engine._native import VERSION, Engine, Error, Node, forks, gather, reservoir, take

__version__ = VERSION
__all__ = ["BitGenerator", "Engine", "Error", "Node", "forks", "gather", "reservoir", "take"]
