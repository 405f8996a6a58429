"""Has xmlschema check and build the components of a composed schema."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from traceback import walk_tb
from typing import Any

from xmlschema import XMLSchemaException
from xmlschema.utils.qnames import get_qname, local_name
from xmlschema.validators import XMLSchemaValidatorError, XsdComplexType, XsdComponent

from oxml_mcp.errors import LimitError, SchemaError
from oxml_mcp.schema.assessment.walk import assess
from oxml_mcp.schema.components.classes import meta_maps, schema_class
from oxml_mcp.schema.components.model_rules import model_fault
from oxml_mcp.schema.components.simple_types import mend_builtins
from oxml_mcp.schema.fast.elements import FastCheck
from oxml_mcp.schema.grammar import Grammar
from oxml_mcp.schema.loading.composition import Composition
from oxml_mcp.schema.loading.model_size import check_model_sizes
from oxml_mcp.schema.loading.trees import PartTree
from oxml_mcp.schema.loading.wording import reworded
from oxml_mcp.schema.missing import missing_error
from oxml_mcp.schema.names import XSD_NAMESPACE

_UNDEFINED = re.compile("^unknown |^missing (?:group|base type) |not found|is missing|match any")


def build(composition: Composition) -> Grammar:
    """Raises SchemaError with the place of the first fault."""
    _check_syntax(composition)
    trees = [PartTree(part, composition) for part in composition.parts if part.definitions]
    try:
        with warnings.catch_warnings(action="ignore"):
            maps = (
                _built_maps(trees, composition.version) if trees else meta_maps(composition.version)
            )
    except XMLSchemaValidatorError as error:
        if composition.missing and _UNDEFINED.search(error.message):
            raise missing_error(composition.missing, reworded(error.message)[:-1]) from None
        tree = error.source if isinstance(error.source, PartTree) else trees[0]
        raise tree.error(error.elem, reworded(error.message)) from None
    except XMLSchemaException as error:
        raise SchemaError(f"The schema is incorrect: {reworded(str(error))}") from None
    except RecursionError:
        raise LimitError(
            "The schema's definitions nest, or build on one another, too deeply for the stack."
        ) from None
    except (AttributeError, AssertionError, LookupError, TypeError, ValueError) as error:
        # xmlschema trips over some incorrect schemas instead of naming their fault.
        raise _at_failing_definition(error) from None
    finally:
        # These would keep every name of every schema, for good.
        get_qname.cache_clear()
        local_name.cache_clear()
    namespaces = {each for part in composition.parts for each in (part.namespace, *part.imports)}
    grammar = Grammar(maps, composition.missing, with_xsd_elements=XSD_NAMESPACE in namespaces)
    for xsd_type in _types_with_doubtful_models(maps):
        if fault := model_fault(grammar.model(xsd_type), composition.version):
            raise xsd_type.source.error(xsd_type.elem, fault)
    return grammar


def _at_failing_definition(error: Exception) -> Exception:
    workers = [frame.f_locals.get("self") for frame, _ in walk_tb(error.__traceback__)]
    for worker in reversed(workers):
        if isinstance(worker, XsdComponent) and isinstance(worker.schema.source, PartTree):
            problem = "this definition cannot be built. Check the kind of what it refers to."
            return worker.schema.source.error(getattr(worker, "elem", None), problem)
    return error


def _check_syntax(composition: Composition) -> None:
    """Against the schema for schemas. Done here and not by xmlschema, for speed and for lines."""
    grammar = Grammar(meta_maps(composition.version), with_xsd_elements=True)
    # The fast check would see the elements that are left out.
    fast = None if composition.left_out else FastCheck(grammar)
    for file in dict.fromkeys(part.file for part in composition.parts):
        if file.root not in composition.left_out:
            report = assess(grammar, file.document, fast, composition.left_out)
            if report.violations:
                raise file.error(report.violations[0].node, report.violations[0].message)


def _built_maps(trees: list[PartTree], version: str) -> Any:
    check_model_sizes(trees)
    maps = None
    for tree in trees:
        # "skip" spares the schema for schemas, and has doubtful content models noted, not raised.
        schema = schema_class(version)(
            tree,
            namespace=tree.part.namespace,
            validation="skip",
            global_maps=maps,
            build=False,
            allow="none",
            use_fallback=False,
        )
        schema.validation = "strict"
        schema.imported_namespaces.extend(tree.part.imports)
        maps = schema.maps
    schema.build()
    mend_builtins(maps)  # xmlschema makes them anew for a schema that adds to a built-in namespace
    return maps


def _types_with_doubtful_models(maps: Any) -> Iterator[Any]:
    for definition in maps.iter_globals():
        if definition.maps is maps:
            yield from (each for each in definition.iter_components(XsdComplexType) if each.errors)
