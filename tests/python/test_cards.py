"""Cards carry their strands' picture and follow them, and .glb files play as the graph does."""

import itertools
import json

import mane
import numpy as np
from command import ROOT, node
from common import PythonTest, groom
from glb import Glb, decode_png
from outside import DATA, needs_data, needs_fbx_module, needs_usd_module

BEAR = ROOT / "graphs/assets/figure.glb"
METRES = {"cm": 0.01, "m": 1, "in": 0.0254}


LEG = """#usda 1.0
(upAxis = "Z"; metersPerUnit = 0.1; startTimeCode = 3; endTimeCode = 12; timeCodesPerSecond = 30)
def SkelRoot "rig" (prepend apiSchemas = ["SkelBindingAPI"]) {
    rel skel:skeleton = </rig/bones>
    rel skel:animationSource = </rig/clip>
    double3 xformOp:translate.timeSamples = {3: (1, 2, 3), 12: (4, 0, 1)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Skeleton "bones" {
        uniform token[] joints = ["hip", "hip/paw"]
        uniform matrix4d[] bindTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (5,0,0,1)),
                                             ((1,0,0,0), (0,1,0,0), (0,0,1,0), (5,1,0,1))]
        uniform matrix4d[] restTransforms = [((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,0,2,1)),
                                             ((1,0,0,0), (0,1,0,0), (0,0,1,0), (0,1,0,1))]
    }
    def SkelAnimation "clip" {
        uniform token[] joints = ["hip", "hip/paw"]
        float3[] translations = [(0, 0, 0), (0, 1, 0)]
        half3[] scales = [(1, 1, 1), (1, 1, 1)]
        quatf[] rotations.timeSamples = {3: [(1, 0, 0, 0), (0.8, 0.6, 0, 0)],
                                         12: [(0.6, 0, 0.8, 0), (0.8, 0, 0, 0.6)]}
    }
    def Mesh "leg" (prepend apiSchemas = ["SkelBindingAPI"]) {
        int[] faceVertexCounts = [3]
        int[] faceVertexIndices = [0, 1, 2]
        point3f[] points = [(0, 0, 0), (1, 1, 0), (0, 2, 1)]
        matrix4d primvars:skel:geomBindTransform = ((1,0,0,0), (0,1,0,0), (0,0,1,0), (5,0,0,1))
        int[] primvars:skel:jointIndices = [0, 1, 0, 1, 0, 1] (
            elementSize = 2; interpolation = "vertex")
        float[] primvars:skel:jointWeights = [1, 0, 1, 1, 0, 1] (
            elementSize = 2; interpolation = "vertex")
    }
}
"""


def gaps(points, others):
    """From each point to the nearest of the others."""
    return np.concatenate(
        [
            np.linalg.norm(some[:, None] - others, axis=2).min(axis=1)
            for some in np.array_split(points, len(points) // 256 + 1)
        ]
    )


def in_file_space(points, units="cm", up="y"):
    return (points[:, [0, 2, 1]] * [1, 1, -1] if up == "z" else points) * METRES[units]


def texels(cards, prefix):
    """The place of the middle of each quad, and what an image holds there."""
    image = decode_png(cards.whole[f"{prefix}:cards"])
    u, v = cards.corner["uv"].reshape(-1, 4, 2).mean(axis=1).T
    places = cards.P[cards.whole["vertices"].reshape(-1, 4)].mean(axis=1)
    return places, image[((1 - v) * len(image)).astype(int), (u * len(image)).astype(int)]


class Cards(PythonTest):
    def sheet(self, layers=(0,), color="[1, 1, 1]", width=0.1, **params):
        """Cards of 100 strands in each layer, side by side over 10 cm, that run 20 cm along y."""
        strands = [
            [[x, y, z] for y in np.linspace(0, 20, 11)]
            for z in layers
            for x in np.linspace(-5, 5, 100)
        ]
        path = self.folder / "sheet.json"
        points = np.reshape(strands, (-1, 3))
        value = {
            "type": "curves",
            "offsets": list(range(0, len(points) + 1, 11)),
            "point": {"P": points.tolist(), "width": [width] * len(points)},
            "curve": {"root_frame": [[0, 0, 0, 1]] * len(strands)},
        }
        path.write_text(json.dumps(value))
        shot = mane.Builder()
        hair = shot.add("hair", "read_curves", path=path)
        dyed = shot.add("dyed", "expression", geometry=hair, name="color", expr=color)
        params = {"count": 1, "columns": 4, "atlas_size": 128, "shadow": 0, **params}
        shot.add("cards", "cards", hair=dyed, **params)
        return shot.build(engine=self.engine()).evaluate("cards", 1)

    def test_the_atlas_has_each_colour_where_its_hair_is(self):
        for count in (1, 3):
            cards = self.sheet(color="[P.x > 0, P.y / 20, 0.2]", count=count, width=0.5)
            places, rgba = texels(cards, "image")
            inside = (abs(places[:, 0]) > 0.4) & (rgba[:, 3] > 0.9)
            self.assertGreaterEqual(inside.mean(), 0.5)
            self.assertLess(abs(places[inside, 0]).max(), 5.3)
            linear = ((rgba[inside, :3] + 0.055) / 1.055) ** 2.4
            x, y, _ = places[inside].T
            np.testing.assert_allclose(linear, np.c_[x > 0, y / 20, 0.2 + 0 * x], atol=0.02)
            np.testing.assert_allclose(cards.point["N"][:, 2], 1, atol=0.04)

    def test_alpha_adds_up_to_the_area_of_the_strands(self):
        for scale, size in itertools.product((1, 3), (32, 256)):
            cards = self.sheet(width=0.02, width_scale=scale, atlas_size=size)
            alpha = decode_png(cards.whole["image:cards"])[..., 3]
            texel = np.prod(np.ptp(cards.P[:, :2], axis=0) / np.ptp(cards.corner["uv"], axis=0))
            area = -np.log(1 - alpha).sum() * texel / size**2
            self.assertAlmostEqual(area / (100 * 20 * 0.02 * scale), 1, delta=0.03)

    def test_hair_in_front_hides_the_hair_behind(self):
        cards = self.sheet(layers=(0, 1), color="[P.z, 1 - P.z, 0]", width=0.3)
        places, rgba = texels(cards, "image")
        inside = abs(places[:, 0]) < 4
        self.assertGreater(rgba[inside, 0].min(), 0.95)
        self.assertGreater(texels(cards, "depth_image")[1][inside].min(), 0.6)
        shaded = self.sheet(layers=(0, 1), color="[P.z, 1 - P.z, 0]", width=0.3, shadow=1)
        self.assertLess(texels(shaded, "image")[1][inside, 0].max(), 0.9)

    def test_normals_are_square_to_strands_that_rise_out_of_a_card(self):
        shot = mane.Builder()
        ys = np.linspace(0, 20, 41)
        strands = [[[x, y, np.sin(y * np.pi / 10)] for y in ys] for x in np.linspace(0, 0.5, 50)]
        cards = shot.add(
            "cards",
            "cards",
            hair=self.strands(shot, *strands),
            count=1,
            segments=1,
            columns=1,
            atlas_size=64,
        )
        shot.add("out", "write", geometry=cards, path=self.folder / "a.glb")
        graph = shot.build(engine=self.engine())
        graph.run(frames=[1])
        arrays = Glb(self.folder / "a.glb").attributes("mesh")
        image = decode_png(graph.evaluate("cards", 1).whole["normal_image:cards"]) * 2 - 1
        normal, tangent = arrays["NORMAL"].mean(axis=0), arrays["TANGENT"][0]
        frame = np.array([tangent[:3], np.cross(normal, tangent[:3]) * tangent[3], normal])
        u, v = arrays["TEXCOORD_0"].T
        for share, slope in ((0.5, -np.pi / 10), (0.05, np.pi / 10)):
            row = int((v.min() + share * np.ptp(v)) * 64)
            found = image[row, int(u.mean() * 64)] @ frame
            self.assertLess(abs(found @ [0, 1, slope]), 0.1)

    def test_levels_cover_the_groom_in_tiles_of_their_own(self):
        for scale, offset in ((1, 0), (1e-3, 0), (100, 0), (1, 3000)):
            shot = mane.Builder()
            hair = shot.add(
                "far",
                "transform",
                geometry=groom(shot, 1500),
                scale=scale,
                translate=[offset, 0, 0],
            )
            shot.add("cards", "cards", hair=hair, count=180, levels=3, segments=4, atlas_size=128)
            graph = shot.build(engine=self.engine())
            cards, hair = graph.evaluate("cards", 1), graph.evaluate("far", 1)
            quads = cards.whole["vertices"].reshape(-1, 4)
            for level, count in enumerate((180, 60, 20)):
                own = cards.face["lod"] == level
                self.assertEqual(len(set(cards.face["card"][own])), count)
                points = cards.P[np.unique(quads[own])]
                self.assertLess(gaps(hair.P[hair.tips], points).mean(), 1.2 * 1.8**level * scale)
            used = np.zeros((128, 128), int)
            for card in range(260):
                uvs = np.rint(
                    cards.corner["uv"].reshape(-1, 4, 2)[cards.face["card"] == card] * 128
                )
                (u, v), (right, top) = uvs.min(axis=(0, 1)), uvs.max(axis=(0, 1))
                used[int(v) - 1 : int(top) + 1, int(u) - 1 : int(right) + 1] += 1
            self.assertEqual(used.max(), 1)
            self.assertGreater(used.mean(), 0.75)

    def test_cards_turn_with_the_hair_and_bend_with_it(self):
        shot = mane.Builder(frames=(1, 3))
        bent = shot.add("bent", "gravity", hair=groom(shot, 60), force=mane.keys({2: 0, 3: 5}))
        turn = mane.keys({1: [0, 0, 0], 2: [0, 90, 0]})
        hair = shot.add("turn", "transform", geometry=bent, rotate=turn)
        shot.add("cards", "cards", hair=hair, count=100, atlas_size=64)
        graph = shot.build(engine=self.engine())
        first, turned, last = (graph.evaluate("cards", frame) for frame in (1, 2, 3))
        for name in ("P", "N"):
            expected = first.point[name][:, [2, 1, 0]] * [1, 1, -1]
            np.testing.assert_allclose(turned.point[name], expected, atol=1e-4)
        hair = graph.evaluate("turn", 3)
        self.assertGreater(np.linalg.norm(last.P - turned.P, axis=1).max(), 2)
        self.assertLess(gaps(hair.P[hair.tips], last.P).max(), 0.05)

    def test_upright_hair_gets_a_card_across_its_breadth(self):
        for angle in np.radians([0, 30, 90, 135]):
            across = np.array([np.cos(angle), 0, np.sin(angle)])
            strands = [[x * across, x * across + [0, 9, 0]] for x in np.linspace(-2, 2, 30)]
            shot = mane.Builder()
            shot.add("cards", "cards", hair=self.strands(shot, *strands), count=1, atlas_size=16)
            cards = shot.build(engine=self.engine()).evaluate("cards", 1)
            self.assertGreater(np.ptp(cards.P @ across), 4)
            self.assertLess(np.ptp(cards.P @ np.cross(across, [0, 1, 0])), 0.01)

    def test_odd_grooms_get_as_many_cards_as_they_can(self):
        line, dot = [[0, 0, 0], [0, 1, 0]], [[1, 1, 1]]
        hairpin = [[0, 0, 0], [0, 1, 0], [0, 1, 0], [0, 0, 0]]
        for strands, count in (([], 0), ([dot, dot * 3], 0), ([line] * 9, 5), ([hairpin, dot], 1)):
            shot = mane.Builder()
            shot.add("cards", "cards", hair=self.strands(shot, *strands), count=5, atlas_size=16)
            cards = shot.build(engine=self.engine()).evaluate("cards", 1)
            self.assertEqual(len(set(cards.face["card"])), count)

    def test_a_full_atlas_is_refused(self):
        with self.assertRaisesRegex(mane.Error, "holds 16 cards, and the levels have 17"):
            self.sheet(count=17, atlas_size=16)


def furry(**cards):
    return {
        "body": node("read_mesh", path=str(BEAR), joints=True),
        "roots": node("scatter", {"mesh": "body"}, count=3000),
        "hair": node("grow", {"roots": "roots"}, length=2, point_count=4),
        "cards": node("cards", {"hair": "hair"}, count=300, segments=2, atlas_size=128, **cards),
        "both": node("merge", {"geometry": ["body", "cards"]}),
        "out": node("write", {"geometry": "both"}, path="out.glb"),
    }


class Files(PythonTest):
    def run_graph(self, nodes, **scene):
        graph = mane.load(
            self.folder / self.save(nodes, **scene), engine=self.engine(), out=self.folder
        )
        graph.run()
        return graph, Glb(self.folder / "out.glb")

    def assert_plays_the_character(self, path, scale=1, units="cm", up="y"):
        nodes = {
            "body": node("read_mesh", path=str(path), joints=True),
            "moved": node("transform", {"geometry": "body"}, scale=scale, rotate=[10, 20, 30]),
            "out": node("write", {"geometry": "moved"}, path="out.glb"),
        }
        graph, file = self.run_graph(nodes, frames=[3, 12], units=units, up=up, fps=30)
        for frame in (3, 8, 12):
            expected = in_file_space(graph.evaluate("moved", frame).P, units, up)
            played = file.points("mesh", (frame - 3) / 30)
            self.assertLess(gaps(played[::7], expected).max(), 1e-4 * np.ptp(expected))
        self.assertEqual(file.joint_parents(), Glb(path).joint_parents())
        self.assertFalse([text for text in self.messages if "leaves points" in text])
        arrays = file.attributes("mesh")
        corners = played[arrays["indices"].reshape(-1, 3)]
        self.assertGreater(np.linalg.det(corners - played.mean(axis=0)).sum(), 0)

    def test_a_character_plays_as_it_was_read(self):
        for scale, units, up in ((1, "cm", "y"), (2.5, "m", "z"), ([-1, 1, 1], "in", "y")):
            with self.subTest(scale=scale, units=units, up=up):
                self.assert_plays_the_character(BEAR, scale, units, up)

    @needs_data
    def test_real_characters_play_as_they_were_read(self):
        for name in ("Fox", "CesiumMan"):
            self.assert_plays_the_character(DATA / f"gltf/{name}.glb")

    def assert_keeps_the_skeleton(self, path, parents):
        """The clip and the bind pose give one mesh and one set of inverse binds."""
        nodes = {
            "body": node("read_mesh", path=str(path), joints=True),
            "still": node("read_mesh", path=str(path), joints=True, animation="none"),
            "out": node("write", {"geometry": "body"}, path="out.glb"),
            "bind": node("write", {"geometry": "still"}, path="bind.glb"),
        }
        graph, file = self.run_graph(nodes, frames=[3, 12], fps=30)
        for frame in (3, 4, 12):
            expected = in_file_space(graph.evaluate("body", frame).P)
            played = file.points("mesh", (frame - 3) / 30)
            self.assertLess(gaps(played, expected).max(), 1e-4 * np.ptp(expected))
        self.assertEqual(file.joint_parents(), parents)
        bind = Glb(self.folder / "bind.glb")
        expected = in_file_space(graph.evaluate("still", 3).P)
        for points in (file.attributes("mesh")["POSITION"], bind.points("mesh", 0)):
            self.assertLess(gaps(points, expected).max(), 1e-4 * np.ptp(expected))
        inverses = [one.array(one.json["skins"][0]["inverseBindMatrices"]) for one in (file, bind)]
        np.testing.assert_allclose(*inverses, rtol=1e-4, atol=1e-3)

    def test_gltf_gives_its_skeleton(self):
        self.assert_keeps_the_skeleton(BEAR, Glb(BEAR).joint_parents())

    @needs_fbx_module
    def test_fbx_gives_its_skeleton(self):
        parents = {"rig:hip": None, "rig:knee": "rig:hip"}
        self.assert_keeps_the_skeleton(ROOT / "tests/fbx/strip.fbx", parents)

    @needs_fbx_module
    def test_fbx_props_follow_their_joints_and_joints_need_no_weights(self):
        text = (ROOT / "tests/fbx/strip.fbx").read_text().replace('"A",0\n', '"A",1\n')
        joints = """Model: 14, "Model::root", "LimbNode" {
            Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",3,0,0
            } }
            Model: 15, "Model::socket", "LimbNode" {
            Properties70: { P: "Lcl Translation", "Lcl Translation", "", "A",0,0,2
            } }
            NodeAttribute: 16, "NodeAttribute::", "LimbNode" { }
            NodeAttribute: 17, "NodeAttribute::", "LimbNode" { }
            Material: 20"""
        links = [(14, 0), (11, 14), (15, 12), (13, 15), (16, 14), (17, 15)]
        text = text.replace("Material: 20", joints).replace('C: "OO",11,0', "")
        text = text.replace('C: "OO",13,12', "\n".join(f'C: "OO",{a},{b}' for a, b in links))
        parents = {"root": None, "rig:hip": "root", "rig:knee": "rig:hip", "socket": "rig:knee"}
        for scale in ("1,2,3", "0,0,0"):
            scaling = f'P: "Lcl Scaling", "Lcl Scaling", "", "A",{scale}\nP: "Visibility"'
            (self.folder / "props.fbx").write_text(text.replace('P: "Visibility"', scaling))
            self.assert_keeps_the_skeleton(self.folder / "props.fbx", parents)
            self.assertEqual(len(Glb(self.folder / "out.glb").attributes("mesh")["indices"]), 15)

    @needs_usd_module
    def test_usd_gives_its_skeleton(self):
        (self.folder / "leg.usda").write_text(LEG)
        self.assert_keeps_the_skeleton(self.folder / "leg.usda", {"hip": None, "paw": "hip"})

    def test_cards_stay_on_the_skin_from_any_rest_frame(self):
        for first in (1, 9):
            graph, file = self.run_graph(furry(levels=2), frames=[first, 20])
            for frame in (first, 15, 20):
                cards = graph.evaluate("cards", frame)
                quads = cards.whole["vertices"].reshape(-1, 4)[cards.face["lod"] == 0]
                played = file.points("mesh_LOD0", (frame - first) / 24) * 100
                misses = gaps(played, cards.P[np.unique(quads)])
                self.assertLess(misses.mean(), 0.15)
                self.assertLess(np.percentile(misses, 95), 0.5)
        finest, coarser = file.find("mesh_LOD0"), file.find("mesh_LOD1")
        self.assertEqual(file.nodes[finest]["extensions"], {"MSFT_lod": {"ids": [coarser]}})
        self.assertEqual(file.json["scenes"][0]["nodes"], [0, file.find("mesh"), finest])

    def test_cards_are_written_in_the_bind_pose_whatever_the_first_frame(self):
        nodes = furry()
        nodes["bind"] = node("read_mesh", path=str(BEAR), animation="none")
        nodes["roots"] = node("scatter", {"mesh": "body", "rest_mesh": "bind"}, count=300)
        nodes["still_roots"] = node("scatter", {"mesh": "bind"}, count=300)
        nodes["still"] = node("grow", {"roots": "still_roots"}, length=2, point_count=3)
        nodes["out"]["inputs"]["geometry"] = "cards"
        for first in (1, 9, 17):
            graph, file = self.run_graph(nodes, frames=[first, first])
            written = file.attributes("mesh")["POSITION"] * 100
            self.assertLess(gaps(written, graph.evaluate("still", first).P).max(), 0.05)

    def test_materials_come_back(self):
        nodes = furry(alpha_cutoff=0.25)
        nodes["soft"] = node("cards", {"hair": "hair"}, count=9, atlas_size=16, alpha_cutoff=0)
        nodes["both"]["inputs"]["geometry"].append("soft")
        nodes["back"] = node("read_mesh", path="copy.glb", materials=True)
        graph, file = self.run_graph(nodes, frames=[1, 1])
        (self.folder / "out.glb").rename(self.folder / "copy.glb")
        graph.refresh()
        back = graph.evaluate("back", 1)
        for name, made in (("cards", "cards"), ("cards.2", "soft")):
            expected = graph.evaluate(made, 1).whole["image:cards"]
            np.testing.assert_array_equal(back.whole[f"image:{name}"], expected)
        _, cut, blended = file.json["materials"]
        self.assertEqual((cut["alphaMode"], cut["alphaCutoff"]), ("MASK", 0.25))
        self.assertEqual(blended["alphaMode"], "BLEND")
        self.assertNotEqual(cut["normalTexture"], blended["normalTexture"])

    def test_json_keeps_the_atlas_and_the_skeleton(self):
        nodes = furry()
        nodes["text"] = node("write", {"geometry": "both"}, path="both.json")
        _, direct = self.run_graph(nodes, frames=[1, 2])
        nodes = {"both": node("read_mesh", path="both.json"), "out": nodes["out"]}
        _, again = self.run_graph(nodes, frames=[1, 2])
        self.assertEqual(again.joint_parents(), direct.joint_parents())
        self.assertEqual(again.json["images"], direct.json["images"])

    def test_a_mesh_without_joints_moves_as_a_whole(self):
        turn = {"keys": [[1, [0, 10, 0]], [5, [30, 300, 0]]]}
        nodes = {
            "ball": node("primitive", segments=5, center=[30, 0, 0]),
            "turn": node("transform", {"geometry": "ball"}, rotate=turn, scale=[1, -2, 3]),
            "out": node("write", {"geometry": "turn"}, path="out.glb"),
        }
        graph, file = self.run_graph(nodes, frames=[1, 5], up="z")
        for frame in range(1, 6):
            expected = in_file_space(graph.evaluate("turn", frame).P, up="z")
            self.assertLess(gaps(file.points("mesh", (frame - 1) / 24), expected).max(), 1e-5)
        self.assertEqual(self.messages, [])

    def test_motion_that_is_lost_gets_a_warning(self):
        nodes = furry()
        nodes["body"]["params"]["joints"] = False
        self.run_graph(nodes, frames=[1, 4])
        self.assertRegex(self.messages[-1], "at frame 4; read the character with `joints`")

    def test_the_bytes_are_the_same_for_any_thread_count_and_instruction_set(self):
        graph = self.save(furry(levels=2), frames=[1, 3])
        self.mane("run", graph, "--threads", 1, "--out", "one")
        self.environment["MANE_SIMD"] = "baseline"
        self.mane("run", graph, "--threads", 5, "--out", "five")
        self.assertEqual(list(self.files_in("one")), ["out.glb"])
        self.assertTrue(self.files_in("one") == self.files_in("five"))

    def test_a_refusal_leaves_the_files_as_they_were(self):
        (self.folder / "out.glb").write_bytes(BEAR.read_bytes())
        reads_it, strands, changing = furry(), furry(), furry()
        reads_it["body"]["params"]["path"] = "out.glb"
        strands["out"]["inputs"]["geometry"] = "hair"
        changing["both"] = node("primitive", segments={"keys": [[1, 4], [3, 8]]})
        for nodes, cause in ((reads_it, "out.glb"), (strands, "`cards`"), (changing, "gains or")):
            graph = mane.load(self.folder / self.save(nodes, frames=[1, 3]), out=self.folder)
            with self.assertRaisesRegex(mane.Error, cause):
                graph.run()
            self.assertEqual((self.folder / "out.glb").read_bytes(), BEAR.read_bytes())
            self.assertEqual(len(list(self.folder.iterdir())), 2)
