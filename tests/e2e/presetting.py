"""Writes presets, and the nodes that use them."""

import json

from command import CommandTest


def expr(text):
    return {"expr": text}


def instance(preset, inputs=None, overrides=None, **params):
    return {
        "preset": preset,
        "inputs": inputs or {},
        "params": params,
        "overrides": overrides or {},
    }


class PresetTest(CommandTest):
    def write(self, name, document, **more):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True, parents=True)
        path.with_suffix(".new").write_text(json.dumps({"mane": 1, **document, **more}, indent=1))
        path.with_suffix(".new").rename(path)
        return name

    def preset(self, name, nodes, output="n", inputs=None, **params):
        interface = {"inputs": inputs or {}, "outputs": {"out": output}, "params": params}
        return self.write(name, {"interface": interface, "nodes": nodes})

    def number(self, graph, output, *flags):
        return self.dump(graph, output, *flags)[0]["x"][0]

    def refusal(self, nodes, *flags):
        return self.mane("check", self.save(nodes), *flags, status=2, timeout=120).stderr
