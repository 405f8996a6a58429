"""Coverage-guided fuzzing of the six tools. See rules.mk for the command."""
