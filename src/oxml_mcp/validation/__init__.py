"""The validators, one package for each schema language, and the report that they share."""
