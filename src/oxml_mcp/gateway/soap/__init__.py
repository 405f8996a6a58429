"""SOAP tools from a WSDL 1.1.

files.py       finds the WSDL's files on disk, and contract.py holds their texts
wsdl.py        reads its ports and their operations, as operations.py describes them
ports.py       decides which port answers at a URL
listings.py    an operation as an entry of `tools/list`
requests.py    arguments to an envelope, in a worker
replies.py     an envelope to a tool result, in a worker
encoding.py    rpc/encoded messages, from and to their literal form
conformance.py finds what in a reply breaks the output schema
"""
