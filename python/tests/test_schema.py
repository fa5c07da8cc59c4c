"""The scene schema says what the parser takes."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

import flexure

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "scene.schema.json").read_text(encoding="utf-8"))


def choices(schema, place=lambda value: value):
    """For each table and each list of words: a scene with a stray name there, and the names that belong."""
    if "$ref" in schema:
        schema = SCHEMA["definitions"][schema["$ref"].split("/")[-1]]
    for option in schema.get("anyOf", []):
        yield from choices(option, place)
    if "items" in schema:
        yield from choices(schema["items"], lambda value: place([value]))
    if isinstance(schema.get("enum", [0])[0], str):
        yield place("stray"), set(schema["enum"])
    if "properties" in schema:
        yield place({"stray": 0}), set(schema["properties"])
        for key, inner in schema["properties"].items():
            yield from choices(inner, lambda value, key=key: place({key: value}))


def test_it_has_the_parsers_keys_and_words():
    for scene, names in choices(SCHEMA):
        with pytest.raises(flexure.InputError, match="stray") as error:
            flexure.run(scene)
        assert set(re.findall("`(.*?)`", str(error.value).splitlines()[0])) - {"stray"} == names, scene


@pytest.mark.parametrize("name", flexure.examples())
def test_the_examples_follow_it(name):
    jsonschema.validate(flexure.Scene(name).to_dict(), SCHEMA)
