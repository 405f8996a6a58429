"""XPath's values and what its operators do to them. Nothing here knows the syntax."""
