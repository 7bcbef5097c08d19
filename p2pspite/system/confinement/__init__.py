"""Keeping a stranger's process from this machine's files, its network and its other processes.

`cell.py` is the starter's side, and `inside.py` the side of the process that is confined.
"""
