"""Runs one command over its files. A bad file is reported, and the rest still get their turn."""

from __future__ import annotations

import gc
from argparse import Namespace
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from oxml_mcp.json_text import encode_json
from oxml_mcp.native.cli.command import STDIN, Command, Result, display_name, result_of
from oxml_mcp.native.cli.console import Console
from oxml_mcp.native.cli.context import ShellContext
from oxml_mcp.native.cli.failures import TROUBLE, RunStopped, describe, place
from oxml_mcp.native.cli.wording import FOR_SHELL
from oxml_mcp.operations.sharing import HELPER_BYTES, batch_count
from oxml_mcp.remedies import distinct_hints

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
            hints = [*options.file_hints, *command.context.hints, *together.hints]
            together = replace(together, hints=hints)
            return _report(options, console, whole_run, together, labelled=False)
        status = _run_files(command, console)
        for hint in options.file_hints:
            console.hint(whole_run, hint)
        return status
    except RunStopped as stop:
        console.error(*describe(stop.name, stop.error))
    except BrokenPipeError:
        return _PIPE_CLOSED
    except OSError as error:
        console.error(*describe(error.filename or "<stdout>", error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        console.error(*describe(whole_run, error))
    finally:
        gc.freeze()  # or Python would walk every tree and schema once more as it exits
    return TROUBLE


def _run_files(command: Command, console: Console) -> int:
    options, status, header = command.options, 0, ""
    several, log = len(options.files) > 1, None
    if options.report == "sarif":
        from oxml_mcp.native.cli.sarif import SarifLog  # seldom needed

        log, options.json = SarifLog(), True  # so that the results keep their data
    with closing(_results(command)) as answered:
        results = command.combine(answered)
        for number, name in enumerate(map(display_name, options.files), 1):
            counter = f" ({number} of {len(options.files)})" if several else ""
            with console.progress(f"{options.command} {place(name)}{counter}"):
                result = next(results)
            if log:
                log.add(name, result)
                result = replace(result, data={}, hints=())
            if result.header == header:
                result = replace(result, header="")
            header = result.header or header
            labelled = several or options.with_filename
            status = max(status, _report(options, console, name, result, labelled=labelled))
    if log:
        console.write(log.to_bytes(status))
    return status


def _results(command: Command) -> Generator[Result, None, None]:
    options = command.options
    context, files = command.context, options.files
    is_worth_it = options.jobs or _are_many_and_small(files, context)
    if is_worth_it and context.jobs > 1 and len(files) > 1 and STDIN not in files:
        from oxml_mcp.native.cli.parallel import results_in_parallel  # slow to import

        yield from results_in_parallel(
            command, partial(type(command), options), context.jobs, result_of, files
        )
    else:
        yield from (result_of(command, path) for path in options.files)


def _are_many_and_small(files: list[str], context: ShellContext) -> bool:
    """Whether working on several files at once is quicker, at little cost in memory."""
    sizes = map(context.store.size, files)
    return batch_count(files, context) > 1 and all(size <= HELPER_BYTES for size in sizes)


def _report(
    options: Namespace, console: Console, name: str, result: Result, *, labelled: bool
) -> int:
    hints = list(map(FOR_SHELL.hint, distinct_hints(result.hints)))
    output = result.output
    if result.header and not options.json:
        console.write(result.header.encode())
    if options.json and options.report != "sarif" and (result.data or not result.errors):
        label = {"file": place(name)} if labelled else {}
        output = encode_json({**label, **result.data, **({"hints": hints} if hints else {})}) + "\n"
    for error in result.errors:
        console.error(*error)
    console.write(output.encode() if isinstance(output, str) else output)
    for hint in () if options.json else hints:
        console.hint(place(name), hint)
    return result.status
