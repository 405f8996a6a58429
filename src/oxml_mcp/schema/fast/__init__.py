"""A check that can only say "certainly valid". It never accepts what the plain path rejects."""
