"""The JSON Schemas in `schemas/`, generated from the models. Run this module to write them again."""

import json
from importlib.resources import files
from pathlib import Path

from jurat.record.model import Record
from jurat.rubric.model import RubricFile


def generate() -> dict[str, str]:
    record = Record.model_json_schema()
    record["properties"]["seal"] = {"type": "string", "description": "A hash of everything else in the record."}
    record["required"] += ["format_version", "seal"]
    schemas = {"rubric": RubricFile.model_json_schema(), "record": record}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {f"{name}.schema.json": json.dumps(dialect | schema, indent=1) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for file_name, text in generate().items():
        Path(str(files("jurat.schemas")), file_name).write_text(text, encoding="utf-8")
