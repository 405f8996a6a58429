"""The MCP Bundle's entry point, which turns the host's settings into the server's flags."""

import argparse
import sys

from oxml_mcp.native.main import main

_SETTINGS = ("--documents", "--save-to")


def server_flags(arguments: list[str]) -> list[str]:
    """A host gives a list's values in a row, and leaves its placeholder for an unset setting."""
    parser = argparse.ArgumentParser()
    for flag in _SETTINGS:
        parser.add_argument(flag, dest=flag, nargs="*", default=[])
    return [
        f"{flag}={folder}"
        for flag, folders in vars(parser.parse_args(arguments)).items()
        for folder in folders
        if folder and not folder.startswith("${user_config.")
    ]


if __name__ == "__main__":
    sys.argv[1:] = server_flags(sys.argv[1:])
    sys.exit(main())
