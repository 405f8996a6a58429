"""A check that can only say "certainly valid". It never accepts what the full validator rejects."""
