"""Every check of bad input, by name. Each takes a host's Limits and raises AssertionError."""

from tests.safety import archives, boundaries, characters, extremes, recursions

CHECKS = {
    **boundaries.CHECKS,
    **extremes.CHECKS,
    **characters.CHECKS,
    **archives.CHECKS,
    **recursions.CHECKS,
}
