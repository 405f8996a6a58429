"""Speed and memory, as ratios taken in one run. See rules.mk for the commands."""
