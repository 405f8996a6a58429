"""Has xmlschema check and build the components of a composed schema."""

from __future__ import annotations

import re
import warnings
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from xmlschema import XMLSchemaException
from xmlschema.utils.qnames import get_qname, local_name
from xmlschema.validators import XMLSchemaValidatorError

from oxml_mcp.errors import LimitError, SchemaError
from oxml_mcp.validation.xsd.assessment.walk import assess
from oxml_mcp.validation.xsd.components.classes import BUILD_FAULTS, meta_maps, schema_class
from oxml_mcp.validation.xsd.components.global_checks import CheckedMaps
from oxml_mcp.validation.xsd.fast.elements import FastCheck
from oxml_mcp.validation.xsd.grammar import Grammar
from oxml_mcp.validation.xsd.loading.composition import Composition
from oxml_mcp.validation.xsd.loading.model_size import check_model_sizes
from oxml_mcp.validation.xsd.loading.references import (
    allow_anything_for_undefined,
    require_referenced,
)
from oxml_mcp.validation.xsd.loading.soap_arrays import declare_array_items
from oxml_mcp.validation.xsd.loading.trees import PartTree
from oxml_mcp.validation.xsd.loading.wording import reworded
from oxml_mcp.validation.xsd.names import XS, XSD_NAMESPACE


def build(composition: Composition) -> Grammar:
    """Raises SchemaError with the place of the first fault."""
    if composition.lenient:
        composition.drop_repeated_definitions()
    else:
        _check_syntax(composition)
    trees = [PartTree(part, composition) for part in composition.parts if part.definitions]
    if composition.lenient:
        for tree in trees:
            declare_array_items(tree)
        allow_anything_for_undefined(trees, composition.version)
    try:
        with warnings.catch_warnings(action="ignore"):
            maps = _built_maps(trees, composition) if trees else meta_maps(composition.version)
    except XMLSchemaValidatorError as error:
        require_referenced(trees, composition)
        tree = error.source if isinstance(error.source, PartTree) else trees[0]
        raise tree.error(error.elem, reworded(error.message)) from None
    except XMLSchemaException as error:
        raise SchemaError(f"The schema is incorrect: {reworded(str(error))}") from None
    except RecursionError:
        raise LimitError(
            "The schema's definitions nest, or build on one another, too deeply for the stack."
        ) from None
    except BUILD_FAULTS:
        raise SchemaError(
            "The schema is incorrect: a definition refers to one of the wrong kind."
        ) from None
    finally:
        # These would keep the names and patterns of every schema for good.
        get_qname.cache_clear()
        local_name.cache_clear()
        re.purge()
    namespaces = {each for part in composition.parts for each in (part.namespace, *part.imports)}
    missing = () if composition.lenient else composition.missing
    return Grammar(maps, missing, with_xsd_elements=XSD_NAMESPACE in namespaces)


def _check_syntax(composition: Composition) -> None:
    """Against the schema for schemas. Done here and not by xmlschema, for speed and for lines."""
    grammar = Grammar(meta_maps(composition.version), with_xsd_elements=True)
    # The fast check would see the elements that are left out.
    fast = None if composition.left_out else FastCheck(grammar)
    for file in dict.fromkeys(part.file for part in composition.parts):
        if file.root not in composition.left_out:
            roots = [(file.root, grammar.elements[file.root.tag])]
            report = assess(grammar, file.document, fast, composition.left_out, roots)
            if report.violations:
                first = report.violations[0]
                raise file.error(file.root if first.node is None else first.node, first.message)


def _built_maps(trees: list[PartTree], composition: Composition) -> Any:
    check_model_sizes(trees)
    # "skip" spares xmlschema's own check against the schema for schemas.
    create = partial(
        schema_class(composition.version),
        validation="skip",
        build=False,
        allow="none",
        use_fallback=False,
    )
    # xmlschema gives a schema other maps only if it is not the first schema of its present ones.
    first = create(_empty_schema("first"))
    owner = create(_empty_schema("owner"), global_maps=first.maps)
    maps = CheckedMaps(owner, parent=owner.meta_schema, settings=first.maps.settings)
    for tree in trees:
        schema = create(tree, namespace=tree.part.namespace, global_maps=maps)
        schema.validation = "lax" if composition.lenient else "strict"
        schema.imported_namespaces.extend(tree.part.imports)
    maps.build()
    return maps


def _empty_schema(name: str) -> Element:
    return Element(XS + "schema", targetNamespace=f"urn:oxml-mcp:{name}")
