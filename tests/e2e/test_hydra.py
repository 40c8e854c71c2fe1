"""The Hydra procedural, resolved by OpenUSD as a renderer does, gives the hair of `mane dump`."""

import json
import pathlib
import shutil
import subprocess
import sys
import unittest

from command import BUILD, ROOT, CommandTest, hair_shot, node
from outside import CRITTER, Usd, UsdGeom, needs_pxr, numpy, optional

PRINT_CURVES = BUILD / "tests/print_curves"
CURVES = "/hair/groom/curves"
Gf, Sdf, UsdSkel = (optional("pxr", name) for name in (".Gf", ".Sdf", ".UsdSkel"))

CAMERA = """
def Camera "camera" {
    double shutter:open = -0.25
    double shutter:close = 0.25
}
"""

# The procedural, then ten frames later the cache, and then neither.
TAKING_TURNS = """#usda 1.0
def "grown" (references = @./shot.usda@) {
    token visibility.timeSamples = {0: "inherited", 10: "invisible"}
}
def "cached" (references = @./cache.usda@ (offset = 10)) {
    token visibility.timeSamples = {0: "invisible", 10: "inherited", 20: "invisible"}
}
def Camera "camera" {
    double3 xformOp:translate = (0, 0, 90)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}
"""


def write_stage(geometry, character=(), baked=(), **params):
    inputs = {"geometry": geometry, "character": character, "baked": baked}
    return node("write", inputs, **{"path": "shot.usda", "preset": "procedural", **params})


def small_shot(**params):
    nodes = {name: each for name, each in hair_shot().items() if each["op"] != "write"}
    nodes["roots"]["params"]["lock_density"] = True
    return nodes | {
        "dense_roots": node("scatter", {"mesh": "turn"}, count=200, seed=3),
        "stems": node("grow", {"roots": "dense_roots"}, length=12, point_count=6),
        "dense": node("adopt_guides", {"hair": "stems", "guides": "sim", "rest_guides": "hair"}),
        "stage": write_stage("dense", ["turn"], ["sim"], **params),
    }


class WritingTest(CommandTest):
    def refusal(self, status=1, **changes):
        done = self.mane("run", self.save(small_shot() | changes, frames=[1, 3]), status=status)
        self.assertEqual([path.name for path in self.folder.rglob("*.*")], ["graph.json"])
        return done.stderr

    def test_a_simulation_must_be_baked(self):
        said = self.refusal(stage=write_stage("dense", ["turn"]))
        self.assertIn('the hair needs "sim", a simulation', said)

    def test_wrong_settings_are_named(self):
        for stage, cause in (
            (write_stage("turn"), "makes curves, not mesh"),
            (write_stage("hair", path="shot.abc"), "end `path` in .usda"),
            (write_stage("hair", ["turn"], ["turn"]), '"turn.geometry" is wired twice'),
            (write_stage("hair", ["turn"], preset="none"), "set `preset` to procedural"),
        ):
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(stage=stage))

    def test_the_dense_hair_is_not_computed(self):
        nodes = small_shot()
        nodes["dense_roots"]["params"]["density_channel"] = "missing"
        self.mane("dump", self.save(nodes, frames=[1, 3]), "dense", status=1)
        self.mane("run", "graph.json")


@needs_pxr
@unittest.skipUnless(PRINT_CURVES.exists(), "built without OpenUSD's imaging")
class ProceduralTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["PXR_PLUGINPATH_NAME"] = str(BUILD / "lib/mane/hydra")

    def resolve(self, stage, *times, way="index", status=0):
        """The curves prims at each time, or after a failure what was said."""
        shot = self.folder / "with_camera.usda"
        shot.write_text(f"#usda 1.0\n(subLayers = [@@@./{stage}@@@])\n{CAMERA}")
        done = subprocess.run(
            [PRINT_CURVES, shot, way, *map(str, times)],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else [json.loads(line) for line in done.stdout.splitlines()]

    def points(self, graph, output, frame, *options):
        (line,) = self.dump(graph, output, "--frames", frame, *options)
        return numpy.float32(line["point"]["P"])

    def assert_dumps(self, prim, graph, output, frame, *options):
        for offset, points in prim["samples"]:
            expected = self.points(graph, output, frame + offset, *options)
            numpy.testing.assert_array_equal(numpy.float32(points), expected)

    def edit(self, name="shot.usda"):
        self.stage = Usd.Stage.Open(str(self.folder / name))
        return UsdGeom.PrimvarsAPI(self.stage.GetPrimAtPath("/hair/groom"))

    def test_the_animal_equals_the_dump_at_shutter_samples(self):
        graph = json.loads((ROOT / "graphs/fur_character.json").read_text())
        graph["nodes"]["character"]["params"]["path"] = str(CRITTER)
        graph["nodes"]["stage"] = write_stage(
            "shot", ["shot.skin"], ["shot.guides"], path="shot.usd", shutter_samples=3
        )
        self.save(graph["nodes"], frames=[1, 6])
        thin = ["--set", "scene.density=0.01"]
        self.mane("run", "graph.json", "--node", "stage", "--frames", "3:6", *thin)
        for way in "index", "delegate":
            for frame, scene in zip((5, 3), self.resolve("shot.usd", 5, 3, way=way), strict=True):
                self.assertEqual([at for at, _ in scene[CURVES]["samples"]], [-0.25, 0, 0.25])
                self.assert_dumps(scene[CURVES], "graph.json", "shot", frame, *thin)

    def test_attributes_basis_and_density(self):
        shot = small_shot(attributes="* ^rest_* ^root_frame", basis="bspline")
        self.mane("run", self.save(shot, frames=[1, 3]))
        (scene,) = self.resolve("shot.usda", 2)
        (line,) = self.dump("graph.json", "dense", "--frames", 2)
        prim = scene[CURVES]
        self.assertEqual(prim["form"], "cubic bspline pinned")
        self.assertEqual(prim["counts"], [6] * 200)
        self.assertEqual(prim["id"], line["curve"]["id"])
        self.assertEqual(prim["st"], line["curve"]["root_uv"])
        self.assertEqual(prim["widths"], line["point"]["width"])
        self.assertFalse([name for name in prim if name.startswith(("root_", "mane", "hdGp:"))])
        self.edit().CreatePrimvar("maneDensity", Sdf.ValueTypeNames.Float).Set(0.25)
        self.stage.Save()
        self.assertEqual(len(self.resolve("shot.usda", 2)[0][CURVES]["counts"]), 50)

    def test_files_move_together_and_keep_odd_names(self):
        shot = small_shot(path='a @"é" ####.usda')
        shot["head"] = node("read_mesh", path="head.json")
        ball = self.mane("dump", self.save({"ball": hair_shot()["head"]}), "ball", "--frames", 1)
        graph = self.save(shot, "work/graph.json", frames=[1, 9])
        (self.folder / "work/head.json").write_text(ball.stdout)
        named = ["--set", "stage.name=hair", "--set", 'stage.attributes=id "x" \\ \n']
        self.mane("run", graph, "--frames", 7, "--out", "work/out", *named)
        expected = self.points(graph, "dense", 7)
        (self.folder / "work").rename(self.folder / "moved")
        (self.folder / "moved/graph.json").unlink()
        (scene,) = self.resolve('moved/out/a @"é" 0007.usda', 7)
        numpy.testing.assert_array_equal(numpy.float32(scene[CURVES]["points"]), expected)

    def test_a_path_that_was_typed_from_the_current_folder_is_found_from_any(self):
        ball = self.mane("dump", self.save({"ball": hair_shot()["head"]}), "ball", "--frames", 1)
        (self.folder / "mine.json").write_text(ball.stdout)
        shot = small_shot() | {"head": node("read_mesh", path="none.json")}
        shot["stage"] = write_stage("stems")
        graph = self.save(shot, "work/graph.json", frames=[1, 3])
        typed = ["--set", "head.path=mine.json"]
        self.mane("run", graph, *typed)
        (scene,) = self.resolve("shot.usda", 2)
        self.assert_dumps({"samples": [(0, scene[CURVES]["points"])]}, graph, "stems", 2, *typed)

    def test_a_layer_offset_retimes_and_a_parent_moves_the_hair(self):
        self.mane("run", self.save(small_shot(), frames=[1, 5]))
        (self.folder / "set.usda").write_text(
            '#usda 1.0\ndef "hair" (references = @./shot.usda@ (offset = 100)) {\n'
            "double3 xformOp:translate = (7, 8, 9)\n"
            'uniform token[] xformOpOrder = ["xformOp:translate"]\n}\n'
        )
        expected = self.points("graph.json", "dense", 4)
        for way in "index", "delegate":
            prim = self.resolve("set.usda", 104, way=way)[0][CURVES]
            self.assertEqual(prim["matrix"][3], [7, 8, 9, 1])
            numpy.testing.assert_array_equal(numpy.float32(prim["points"]), expected)

    def rig(self, **primvars):
        """A stage that Mane did not write: a ball that one joint lifts by 2 a frame."""
        nodes = hair_shot()
        nodes["head_file"] = node("write", {"geometry": "head"}, path="head.usda")
        self.mane("run", self.save(nodes), "--node", "head_file", "--frames", 1)
        self.stage = stage = Usd.Stage.CreateNew(str(self.folder / "rig.usda"))
        groom = stage.DefinePrim("/hair/groom", "GenerativeProcedural")  # before its mesh
        UsdSkel.Root.Define(stage, "/rig")
        skeleton = UsdSkel.Skeleton.Define(stage, "/rig/bones")
        skeleton.CreateJointsAttr(["hip"])
        skeleton.CreateBindTransformsAttr([Gf.Matrix4d(1)])
        skeleton.CreateRestTransformsAttr([Gf.Matrix4d(1)])
        clip = UsdSkel.Animation.Define(stage, "/rig/clip")
        clip.CreateJointsAttr(["hip"])
        for frame in 0, 10:
            clip.SetTransforms([Gf.Matrix4d().SetTranslate((0, 2 * frame, 0))], frame)
        UsdSkel.BindingAPI.Apply(skeleton.GetPrim()).CreateAnimationSourceRel().AddTarget(
            "/rig/clip"
        )
        body = stage.DefinePrim("/rig/body")
        body.GetReferences().AddReference("./head.usda")
        binding = UsdSkel.BindingAPI.Apply(body)
        binding.CreateSkeletonRel().AddTarget("/rig/bones")
        binding.SetRigidJointInfluence(0)
        groom.ApplyAPI("HydraGenerativeProceduralAPI")
        groom.GetAttribute("primvars:hdGp:proceduralType").Set("Mane")
        groom.CreateRelationship("primvars:maneMeshes").AddTarget(primvars.pop("mesh", "/rig/body"))
        kinds = Sdf.ValueTypeNames
        for name, value in {
            "graph": "./graph.json",
            "output": "hair",
            "replaced": ["turn"],
            **primvars,
        }.items():
            kind = {list: kinds.StringArray, float: kinds.Double}.get(type(value), kinds.String)
            kind = kinds.Asset if name == "graph" else kind
            groom.CreateAttribute(f"primvars:mane{name.title()}", kind).Set(value)
        stage.Save()
        stage.GetRootLayer().Reload()
        self.stage = None

    def test_a_groom_follows_a_skinned_character(self):
        self.rig()
        rest = self.points("graph.json", "hair", 1)
        for way in "index", "delegate":
            for frame, scene in zip((1, 6), self.resolve("rig.usda", 1, 6, way=way), strict=True):
                self.assertEqual([at for at, _ in scene[CURVES]["samples"]][-1], 0.25, way)
                for offset, points in scene[CURVES]["samples"]:
                    lifted = rest + (0, 2 * (frame + offset), 0)
                    numpy.testing.assert_allclose(points, lifted, atol=1e-3, err_msg=way)

    def test_mistakes_on_a_stage_are_named(self):
        for primvars, cause in (
            ({"graph": "./none.json"}, "./none.json, which is missing"),
            ({"output": "hiar"}, 'there is no node "hiar"'),
            ({"output": "turn"}, "gives mesh, not curves"),
            ({"output": "sim", "frame": 5.0}, 'needs "turn" at other frames'),
            ({"replaced": ["floor"]}, '/rig/body has 26 points, but "floor"'),
            ({"replaced": ["roots"]}, '"roots" is no mesh'),
            ({"replaced": ["tern"]}, 'cannot replace "tern"'),
            ({"replaced": []}, "needs an output in maneReplaced"),
            ({"mesh": "/rig"}, "/rig, which is no mesh"),
            ({"overrides": ["roots.cuont=3"]}, "cuont"),
            ({"density": "thin"}, "maneDensity cannot have the type string"),
        ):
            with self.subTest(cause):
                self.rig(**primvars)
                self.assertIn(cause, self.resolve("rig.usda", 5, status=1))

    def test_scripts_run_only_if_allowed(self):
        ran = self.folder / "ran"
        (self.folder / "script.py").write_text(
            f"import mane\nopen({str(ran)!r}, 'w').close()\nclass Idle(mane.Script): pass\n"
        )
        shot = small_shot()
        shot["sim"]["params"]["script"] = "script.py"
        self.mane("run", self.save(shot, frames=[1, 3]))
        ran.unlink()
        self.assertEqual(len(self.resolve("shot.usda", 3)[0][CURVES]["counts"]), 200)
        primvars = self.edit()
        primvars.GetPrimvar("maneReplaced").Set([])
        primvars.GetPrim().GetRelationship("primvars:maneMeshes").SetTargets([])
        self.stage.Save()
        self.assertIn("MANE_HYDRA_SCRIPTS=1", self.resolve("shot.usda", 3, status=1))
        self.assertFalse(ran.exists())
        self.environment["MANE_HYDRA_SCRIPTS"] = "1"
        self.assert_dumps(self.resolve("shot.usda", 2)[0][CURVES], "graph.json", "dense", 2)
        self.assertTrue(ran.exists())

    def test_usdrecord_draws_what_it_draws_of_a_full_cache(self):
        usdrecord = pathlib.Path(sys.executable).with_name("usdrecord")
        if not (usdrecord.exists() and shutil.which("xvfb-run")):
            self.skip_outside_ci("it needs usdrecord and Xvfb")
        shot = small_shot()
        shot["stage"]["inputs"] = {"geometry": "dense", "baked": ["turn", "sim"]}
        shot["cache"] = node("write", {"geometry": "dense"}, path="cache.usda")
        self.mane("run", self.save(shot, frames=[1, 5]))
        (self.folder / "both.usda").write_text(TAKING_TURNS)
        subprocess.run(
            ["xvfb-run", "-a", sys.executable, usdrecord, "-w", "96", "--camera", "camera"]
            + ["--frames", "4,14,24", "both.usda", "shot.##.png"],
            cwd=self.folder,
            env={**self.environment, "HDGP_INCLUDE_DEFAULT_RESOLVER": "1"},
            check=True,
        )
        pictures = {
            frame: (self.folder / f"shot.{frame:02}.png").read_bytes() for frame in (4, 14, 24)
        }
        self.assertEqual(pictures[4], pictures[14])
        self.assertGreater(len(pictures[4]), 2 * len(pictures[24]))
