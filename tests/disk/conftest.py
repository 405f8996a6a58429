from tests.native.cli.conftest import in_empty_folder, oxml, save

__all__ = ["in_empty_folder", "oxml", "save"]
