"""Coverage-guided fuzzing of all the tools. See rules.mk for the command."""
