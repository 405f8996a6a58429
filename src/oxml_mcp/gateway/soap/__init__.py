"""SOAP tools from a WSDL 1.1.

files.py       finds the WSDL's files on disk, and contract.py holds their texts
wsdl.py        reads its operations, as operations.py describes them
listings.py    an operation as an entry of `tools/list`
client.py      makes a call
requests.py    arguments to an envelope, in a worker
replies.py     an envelope to a tool result, in a worker
conformance.py finds what in a reply breaks the output schema
"""
