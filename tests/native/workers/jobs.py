"""Jobs for a worker, which imports this module by name."""

import os
import time
from functools import partial

from oxml_mcp.limits import MIB

_hoard = []


def tree_identity(name, seconds=0, *, host):
    time.sleep(seconds)
    tree = host.trees.parse(host.documents.read(name), host.limits)
    _hoard.append(tree)  # so that no later tree has its id
    return os.getpid(), id(tree)


def nap(seconds, *, host):
    time.sleep(seconds)
    return os.getpid()


def read_then_nap(mebibytes, seconds, *, host):
    host.documents.count_read(mebibytes * MIB, is_new_file=True)
    return nap(seconds, host=host)


def hoard(mebibytes, *, host):
    _hoard.append(b"x" * (mebibytes * MIB))
    return os.getpid()


def hoard_with_helper(mebibytes, seconds, marker, *, host):
    """The second of two batches, once a helper has begun it."""
    hoard(mebibytes, host=host)
    results = host.share(partial(_hoard_and_nap, mebibytes, seconds, marker), [["a"], ["b"]])
    while not marker.exists():
        time.sleep(0.01)
    return list(results)[1]


def _hoard_and_nap(mebibytes, seconds, marker, names, host):
    marker.touch()
    hoard(mebibytes, host=host)
    time.sleep(seconds)
    return names


def crash(*, host):
    os._exit(1)


def fail(text, *, host):
    raise KeyError(text)
