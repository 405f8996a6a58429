"""The server's side of `save_as`. Workers never write, so one that is killed leaves no file."""

from __future__ import annotations

from oxml_mcp.disk.listing import Listing
from oxml_mcp.disk.saving import SaveFolder, taken
from oxml_mcp.tools.host import Saving


class Saver:
    """Its methods block on the file system, and may be called from any thread."""

    def __init__(self, folder: SaveFolder, listing: Listing, most_bytes: int) -> None:
        self._folder, self._listing = folder, listing
        self._prefix = listing.prefix_for_saved(folder.root)
        self.saving = Saving(self._prefix, most_bytes, {})
        self.check = folder.check

    def save(self, name: str, files: dict[str, bytes]) -> None:
        for key in files:
            if self._listing.has(self._prefix + key):  # also in another listed folder
                raise taken(key)
        self._folder.save(name, files)
        root = self._folder.root
        self._listing.add_saved({self._prefix + key: str(root / key) for key in files})
