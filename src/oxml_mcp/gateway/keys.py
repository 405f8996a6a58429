"""The keys that the gateway adds to structured content. No element or attribute can have them."""

HINTS = "#hints"
HEADERS = "#headers"
UNEXPECTED = "#unexpected"
DOCUMENT = "#document"
ATTACHMENTS = "#attachments"
