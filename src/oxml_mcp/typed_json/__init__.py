"""The typed mapping: JSON whose arrays, numbers and namespaces come from an XML Schema.

shapes.py       the keys that a type gives its attributes and children
scalars.py      simple values, both ways
ordering.py     puts children in an order that the content model allows
reading.py      XML to JSON, with layouts.py for the key of each child
writing.py      JSON to a draft tree, which markup.py builds; faults.py reports what is wrong
descriptions.py what a type allows, in words
json_schema.py  describes the JSON of a type, with scalar_schemas.py and content_notes.py

xmlschema's encoder is not used: its errors have no place, and it cannot be told an order.

Most of these import xmlschema, which is slow, so hosts import them on demand.
"""
