"""The manual's recipe for an electronic invoice gives the same result in Pyodide as natively."""

import base64
import json
import zlib

from oxml_mcp.tools import call_tool
from tests.outside_data import needs_real
from tests.validation.schematron.corpus import needs_schematron
from tests.validation.schematron.recipe import assert_recipe, recipe_call


@needs_real
@needs_schematron
def test_one_call_checks_an_invoice_against_its_schema_and_both_rule_sets(engine):
    call = recipe_call()
    packed = base64.b64encode(zlib.compress(json.dumps(call).encode())).decode()
    answer = engine.run(f"""
        import base64, json, zlib
        from oxml_mcp.tools import call_tool
        call = json.loads(zlib.decompress(base64.b64decode("{packed}")))
        json.dumps(call_tool(*call)).encode().hex()
    """)
    result = json.loads(bytes.fromhex(answer))
    assert_recipe(result)
    assert result == call_tool(*call)
