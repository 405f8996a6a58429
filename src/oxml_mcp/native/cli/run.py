"""Runs one command over its files. A bad file is reported, and the rest still get their turn."""

from __future__ import annotations

import gc
from argparse import Namespace

from oxml_mcp.errors import ExpressionError, OxmlError
from oxml_mcp.json_text import encode_json
from oxml_mcp.native.cli.command import Command, Result, display_name
from oxml_mcp.native.cli.console import Console
from oxml_mcp.native.cli.failures import (
    BAD_DOCUMENT,
    TROUBLE,
    RunStopped,
    describe,
    place,
    with_options_named,
)
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.tools.dispatch import failure_message

# What a shell reports for a command that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def run(command_class: type[Command], options: Namespace) -> int:
    console, whole_run = Console(), f"oxml-mcp {options.command}"
    try:
        with console.progress(options.command):
            command = command_class(options)
            together = command.answer_together()
        if together:
            return _report(options, console, whole_run, together, labelled=False)
        return max(_run_file(command, console, number) for number in range(len(options.files)))
    except RunStopped as stop:
        console.error(*describe(stop.name, stop.error))
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        console.error(*describe(error.filename or "<stdout>", error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        _fail(console, whole_run, error)
    finally:
        gc.freeze()  # or Python would walk every tree and schema once more as it exits
    return TROUBLE


def _run_file(command: Command, console: Console, number: int) -> int:
    options = command.options
    path, several = options.files[number], len(options.files) > 1
    name = display_name(path)
    counter = f" ({number + 1} of {len(options.files)})" if several else ""
    try:
        with console.progress(f"{options.command} {place(name)}{counter}"):
            result = command.answer(path)
    except RunStopped:
        raise
    except Exception as error:
        return _fail(console, name, error)
    return _report(options, console, name, result, labelled=several or options.with_filename)


def _fail(console: Console, name: str, error: Exception) -> int:
    if isinstance(error, OxmlError | OSError):
        console.error(*describe(name, error))
        return TROUBLE if isinstance(error, OSError | ExpressionError) else BAD_DOCUMENT
    if isinstance(error, MemoryError):
        console.error(place(name), "The work needs more memory than there is.")
    else:
        # Python's own exit status would be 1, which passes for a verdict on the document.
        console.error(place(name), failure_message("oxml-mcp", error))
    return TROUBLE


def _report(
    options: Namespace, console: Console, name: str, result: Result, *, labelled: bool
) -> int:
    hints = list(dict.fromkeys(map(FOR_SHELL.hint, result.hints)))
    output = result.output
    if options.json:
        label = {"file": place(name)} if labelled else {}
        output = encode_json({**label, **result.data, **({"hints": hints} if hints else {})}) + "\n"
    console.write(output.encode() if isinstance(output, str) else output)
    for line, column, message in result.faults:
        console.error(place(name, line, column), message)
    for hint in () if options.json else hints:
        console.hint(place(name), with_options_named(hint))
    return max(result.status, BAD_DOCUMENT if result.faults else 0)
