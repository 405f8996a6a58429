"""Runs one command over its files. A bad file is reported, and the rest still get their turn."""

from __future__ import annotations

import gc
from argparse import Namespace

from oxml_mcp.errors import ExpressionError, OxmlError
from oxml_mcp.json_text import encode_json
from oxml_mcp.native.cli.commands import PERFORMERS, Job, Result
from oxml_mcp.native.cli.console import Console
from oxml_mcp.native.cli.failures import (
    BAD_DOCUMENT,
    TROUBLE,
    RunStopped,
    describe,
    place,
    with_options_named,
)
from oxml_mcp.native.cli.files import SchemaFiles, read_bytes
from oxml_mcp.native.cli.options import STDIN
from oxml_mcp.native.cli.rewriting import check_replaceable, replace_file
from oxml_mcp.tools.dispatch import failure_message

# What a shell reports for a command that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def run(options: Namespace) -> int:
    console, job = Console(), Job(options, SchemaFiles(options.max_document_mib))
    try:
        return max(_run_file(job, console, number) for number in range(len(options.files)))
    except RunStopped as stop:
        console.error(*describe(stop.name, stop.error))
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        console.error(*describe("<stdout>", error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        gc.freeze()  # or Python would walk every tree and schema once more as it exits
    return TROUBLE


def _run_file(job: Job, console: Console, number: int) -> int:
    options = job.options
    path = options.files[number]
    name = "<stdin>" if path == STDIN else path
    counter = f" ({number + 1} of {len(options.files)})" if len(options.files) > 1 else ""
    try:
        if options.in_place:
            check_replaceable(path)
        data = read_bytes(0 if path == STDIN else path, options.max_document_mib)
        with console.progress(f"{options.command} {place(name)}{counter}"):
            result = PERFORMERS[options.command](job, name, data)
            if options.in_place:
                replace_file(path, data, _printed(result))
    except (OxmlError, OSError) as error:
        console.error(*describe(name, error))
        return TROUBLE if isinstance(error, OSError | ExpressionError) else BAD_DOCUMENT
    except MemoryError:
        console.error(place(name), "The work needs more memory than there is.")
        return TROUBLE
    except RunStopped:
        raise
    except Exception as error:
        # Python's own exit status would be 1, which passes for a verdict on the document.
        console.error(place(name), failure_message(options.command, error))
        return TROUBLE
    _report(options, console, name, result)
    return BAD_DOCUMENT if result.faults else 0


def _report(options: Namespace, console: Console, name: str, result: Result) -> None:
    if options.json:
        label = {"file": place(name)} if options.with_filename or len(options.files) > 1 else {}
        hints = {"hints": result.hints} if result.hints else {}
        console.write(f"{encode_json({**label, **result.data, **hints})}\n".encode())
    elif not options.in_place:
        console.write(_printed(result))
    for line, column, message in result.faults:
        console.error(place(name, line, column), message)
    for hint in () if options.json else result.hints:
        console.hint(place(name), with_options_named(hint))


def _printed(result: Result) -> bytes:
    return f"{result.text}\n".encode() if result.encoded is None else result.encoded
