"""The public path of the encoding."""

from p2pspite.research.compact import CompactActions
from p2pspite.research.encoding import Array, Encoding, payoffs

__all__ = ["Array", "CompactActions", "Encoding", "payoffs"]
