"""One module for each command. Its `COMMAND` is a subclass of `cli.command.Command`."""
