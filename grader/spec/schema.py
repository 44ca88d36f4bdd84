"""JSON Schema for editors. It knows the keys and their types; only the reader knows which go together."""

from grader.spec.keys import FORMAT, SPEC
from grader.spec.shapes import Schema


def spec_schema() -> Schema:
    # Draft 7 is the one that editors' YAML support understands best.
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": f"Spec, format {FORMAT}",
        **SPEC.shape.schema,
    }
