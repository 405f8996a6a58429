"""Runs a function in a forked process with limited processor time and memory. Native only."""

import os
import resource
import sys
import traceback

import psutil

from oxml_mcp.limits import MIB

_SECONDS = 15
_MEMORY = 1024 * MIB


def run_capped(function, argument, seconds=_SECONDS):
    """The exit status: 0, 1 with a traceback on stderr, or a signal's number negated."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    status = 1
    try:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        memory = psutil.Process().memory_info().vms + _MEMORY
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        function(argument)
        status = 0
    except BaseException:
        traceback.print_exc(limit=-8)
        sys.stderr.flush()
    finally:
        os._exit(status)
