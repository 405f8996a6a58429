"""Where a folder lies in the git repository around it."""

from __future__ import annotations

import os
from pathlib import Path


def repository_prefix(folder: Path) -> str:
    """As `git rev-parse --show-prefix` gives it: `a/b/`, or nothing at the top or outside one."""
    top = next(
        (each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), folder
    )
    return "".join(f"{step}/" for step in folder.relative_to(top).parts)
