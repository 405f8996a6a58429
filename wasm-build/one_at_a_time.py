"""one_at_a_time.py STAMP 'PREREQUISITE...' COMMAND: a recipe that overlapping runs can share."""

import fcntl
import os
import subprocess
import sys
import time
from pathlib import Path

LOCKS = Path("build/locks")


def main(stamp: Path, prerequisites: list[Path], command: str) -> int:
    LOCKS.mkdir(parents=True, exist_ok=True)
    with (LOCKS / "-".join(stamp.parts)).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if _is_current(stamp, prerequisites):
            return 0  # the run that we waited for has made it
        print(f"Making {stamp.parent}", flush=True)
        stamp.unlink(missing_ok=True)
        started = time.time_ns()
        status = subprocess.call(command, shell=True)
        if status == 0:
            # Dated from the start, so that a file saved during the build counts as newer.
            stamp.touch()
            os.utime(stamp, ns=(started, started))
        return status


def _is_current(stamp: Path, prerequisites: list[Path]) -> bool:
    return stamp.exists() and all(
        path.exists() and path.stat().st_mtime_ns <= stamp.stat().st_mtime_ns
        for path in prerequisites
    )


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [*map(Path, sys.argv[2].split())], sys.argv[3]))
