"""`mane schema`, as an independent validator reads it."""

import json

import jsonschema
from command import ROOT, CommandTest, hair_shot, node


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
            (True, {"op": "write", "inputs": {"geometry": "ball"}, "bypass": True}),
            (False, {"op": "write", "inputs": {"geometry": "ball"}, "bypass": False}),
        ]:
            with self.subTest(item):
                graph = self.save({"t": node("clock"), "ball": node("primitive"), "n": item})
                self.mane("check", graph, status=0 if sound else 2)
                self.assertEqual(
                    validator.is_valid(json.loads((self.folder / graph).read_text())), sound
                )

    def test_keys_that_only_binding_reads_are_valid_but_not_offered(self):
        del self.environment["MANE_PLUGIN_PATH"]
        validator = jsonschema.Draft7Validator(json.loads(self.mane("schema").stdout))
        for op, name, keyable in [
            ("clumping", "fly_away", False),
            ("frizz", "scale", False),
            ("frizz", "amount", True),
        ]:
            with self.subTest(op=op, name=name):
                params = json.loads(self.mane("ops", op, "--json").stdout)["params"]
                self.assertEqual([p["keyable"] for p in params if p["name"] == name], [keyable])
                keyed = node(op, {"hair": "hair"}, **{name: {"keys": [[1, 0.25], [9, 0.5]]}})
                graph = self.save({**hair_shot(), "keyed": keyed})
                self.mane("check", graph)
                validator.validate(json.loads((self.folder / graph).read_text()))
