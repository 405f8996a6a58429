"""The documents to measure on, each with its questions from questions.toml."""

from __future__ import annotations

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from benchmarks.documents import SHAPES, parse_size
from tests.outside_data import REAL

_QUESTIONS = tomllib.loads((Path(__file__).parent / "questions.toml").read_text("utf-8"))
_BITS_AS_SPACE = str.maketrans("01", " \n")
_editions = count()


@dataclass(frozen=True)
class Sample:
    name: str
    size: str
    text: str
    schema: Path | None
    #: The schemas that `schema` needs, by file name.
    imports: dict[str, str]
    xpath: Sequence[str]
    xpath_31: Sequence[str] = ()
    everyday: Sequence[str] = ()
    namespaces: dict[str, str] = field(default_factory=dict)
    spoil: Sequence[str] = ()

    def fresh_text(self) -> str:
        """The same document in a text that no cache has seen: its trailing white space is new."""
        return self.text + f"{next(_editions):b}".translate(_BITS_AS_SPACE)

    def schema_arguments(self) -> dict[str, object]:
        assert self.schema
        return {"xsd": self.schema.read_text("utf-8-sig"), "schemas": self.imports}

    def spoiled(self, violations: int) -> str:
        """The text with that many violations, evenly spread."""
        right, wrong = self.spoil
        first, *rest = self.text.split(right)
        places = {len(rest) * (2 * index + 1) // (2 * violations) for index in range(violations)}
        return first + "".join(
            (wrong if place in places else right) + piece for place, piece in enumerate(rest)
        )


def generated(shape: str, size: str) -> Sample:
    schema = SHAPES[shape].schema
    imports = _texts([schema.with_name("measure.xsd")] if shape == "deep" else [])
    text = SHAPES[shape].document(parse_size(size))
    return Sample(shape, size, text, schema, imports, **_QUESTIONS[shape])


def real() -> Iterator[Sample]:
    """Nothing where the folder is absent."""
    for name, section in _QUESTIONS.items():
        folder, questions = REAL / name, dict(section)
        if "file" in questions and folder.is_dir():
            text = (folder / questions.pop("file")).read_text("utf-8-sig")
            schema = folder / questions.pop("schema") if "schema" in questions else None
            imports = _texts([path for path in folder.rglob("*.xsd") if path != schema])
            yield Sample(name, "real", text, schema, imports, **questions)


def _texts(paths: list[Path]) -> dict[str, str]:
    return {path.name: path.read_text("utf-8-sig") for path in paths}
