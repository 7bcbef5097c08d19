"""The public path of the encoding."""

from p2pspite.research.encoding import Array, Encoding, payoffs

__all__ = ["Array", "Encoding", "payoffs"]
