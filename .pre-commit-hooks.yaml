- id: oxml-check
  name: check that XML is well-formed
  entry: oxml-mcp check
  language: python
  types: [xml]

- id: oxml-format
  name: format XML
  entry: oxml-mcp format --in-place
  language: python
  types: [xml]

- id: oxml-validate
  name: validate XML
  description: Name the schema in `args`, such as [--xsd, order.xsd], and its documents in `files`.
  entry: oxml-mcp validate
  language: python
  types: [xml]
