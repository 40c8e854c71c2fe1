"""`mane schema`, as an independent validator reads it."""

import json

import jsonschema
from command import ROOT, CommandTest, node


class Schema(CommandTest):
    def test_the_schema_and_the_engine_agree(self):
        schema = json.loads(self.mane("schema").stdout)
        jsonschema.Draft7Validator.check_schema(schema)
        validator = jsonschema.Draft7Validator(schema)
        for path in (ROOT / "graphs").glob("*.json"):
            validator.validate(json.loads(path.read_text()))
        keyed = {"keys": [[1, [0, 0, 0]]], "interpolation": "Smooth"}
        for sound, item in [
            (True, node("echo", rule="SameGroup", size=2, pull=keyed, taper=[[0, 1]], steps=2.0)),
            (True, node("sum", {"in": "t", "others": ["t"]})),
            (True, {"op": "versioned", "version": 2, "params": {"value": 1}}),
            (False, node("ecko")),
            (False, node("echo", rule="same")),
            (False, node("echo", steps=101)),
            (False, node("echo", length=0)),
            (False, node("echo", pull=1)),
            (False, node("echo", colour=1)),
            (False, node("echo", per_area={"keys": [[1, 1]]})),
            (False, node("sum", {"in": ["t"]})),
            (False, {"op": "sum"}),
            (False, {"op": "read_number"}),
        ]:
            with self.subTest(item):
                graph = self.save({"t": node("clock"), "n": item})
                self.mane("check", graph, status=0 if sound else 2)
                self.assertEqual(
                    validator.is_valid(json.loads((self.folder / graph).read_text())), sound
                )
