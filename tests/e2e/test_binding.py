"""A groom stays itself in other shots, under mirrors, across UV seams and far from the origin."""

import json

import numpy as np
from command import CommandTest, node

GROOM = ["parted", "painted", "shaped", "clumped", "frizzy", "curled", "adopted"]


def groom(skin):
    """Every operator that binds to a pose. `skin` has the inputs of scatter."""
    return {
        "roots": node("scatter", skin, count=300),
        "guide_roots": node("scatter", skin, count=40, seed=1),
        "straight": node("grow", {"roots": "guide_roots"}, length=6, point_count=8),
        "guides": node("comb", {"hair": "straight"}, direction=[0.3, -1, 0.2], lift=30),
        "hair": node("grow", {"roots": "roots"}, length=6, point_count=8),
        "parted": node("comb", {"hair": "hair"}, part_plane=[1, 0, 0.2], part_spread=1, amount=0.5),
        "painted": node(
            "channel", {"geometry": "parted"}, name="map", source="noise", noise_scale=5
        ),
        "shaped": node("comb", {"hair": "painted", "guides": "guides"}, amount_channel="map"),
        "clumped": node(
            "clumping", {"hair": "shaped"}, clump_radius=4, flatness=0.5, twist=0.3, weight=0.5
        ),
        "frizzy": node("frizz", {"hair": "clumped"}, amount=0.3, coherence=0.5),
        "curled": node("curl", {"hair": "frizzy"}, wavelength=8),
        "waved": node("curl", {"hair": "guides"}, wavelength=8, radius={"keys": [[1, 0], [2, 1]]}),
        "adopted": node("adopt_guides", {"hair": "curled", "guides": "waved"}),
    }


def axes(value):
    """Each root frame as a matrix whose rows are its axes."""
    x, y, z, w = np.array(value["curve"]["root_frame"]).T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
        [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
        [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.array(rows).transpose(2, 0, 1)


def strands(value):
    return np.array(value["point"]["P"]).reshape(len(value["offsets"]) - 1, -1, 3)


def shapes_on_skin(value):
    points = strands(value)
    return np.einsum("sij,spj->spi", axes(value), points - points[:, :1])


def step(before, after):
    return {"keys": [[1, before], [2, after]], "interpolation": "step"}


class Binding(CommandTest):
    def at(self, output, frame=1, *settings):
        """Leaves the messages in self.said."""
        flags = [f"--set={setting}" for setting in settings]
        done = self.mane("dump", "graph.json", output, f"--frames={frame}", "--quiet", *flags)
        self.said = done.stderr
        return json.loads(done.stdout)

    def save_obj(self, name, points, faces, uvs=None):
        """`uvs` has a list for each face."""
        lines = [f"v {x} {y} {z}" for x, y, z in points]
        for index, face in enumerate(faces):
            lines += [f"vt {u} {v}" for u, v in (uvs[index] if uvs else [])]
            corners = (
                f"{p + 1}/{k - len(face)}" if uvs else f"{p + 1}" for k, p in enumerate(face)
            )
            lines.append("f " + " ".join(corners))
        (self.folder / name).write_text("\n".join(lines) + "\n")

    def save_shot(self, **more):
        nodes = {
            "ball": node("primitive", size=20, segments=16),
            "rest": node(
                "transform", {"geometry": "ball"}, rotate=[10, 20, 0], translate=[1, 2, 3]
            ),
            "shot": node("transform", {"geometry": "rest"}),
        }
        self.save({**nodes, **groom({"mesh": "shot", "rest_mesh": "rest"}), **more})

    def test_a_rest_mesh_gives_every_shot_the_same_groom(self):
        self.save_shot()
        poses = [("shot.rotate=[70,0,130]", "shot.translate=[50,0,9]"), ("shot.scale=[1.6,0.7,1]",)]
        for output in GROOM:
            wanted = self.at(output, 2)
            for pose in poses:
                found = self.at(output, 2, *pose)
                self.assertEqual(self.said, "")
                for name in "part", "map", "clump_id":
                    self.assertEqual(found["curve"].get(name), wanted["curve"].get(name))
                if pose is poses[0] or output == "parted":
                    np.testing.assert_allclose(
                        shapes_on_skin(found), shapes_on_skin(wanted), atol=5e-3
                    )

    def test_a_rest_mesh_that_is_the_mesh_changes_nothing_even_through_a_transform(self):
        results = []
        for skin in {"mesh": "shot"}, {"mesh": "shot", "rest_mesh": "shot"}:
            nodes = groom(skin)
            nodes["grown"] = nodes["hair"]
            nodes["hair"] = node("transform", {"geometry": "grown"}, rotate=[50, 0, 0], scale=1.5)
            self.save_shot(**nodes)
            results.append(strands(self.at("curled")))
        np.testing.assert_allclose(*results, atol=5e-3)

    def test_attached_hair_has_a_rest_pose_too(self):
        self.save_shot(
            roots=node("scatter", {"mesh": "rest"}, count=300),
            made=node("grow", {"roots": "roots"}, length=6, point_count=8),
            hair=node("attach", {"hair": "made", "mesh": "shot", "rest_mesh": "rest"}),
        )
        squashed = self.at("clumped", 1, "shot.scale=[1.6,0.7,1]")
        self.assertEqual(squashed["curve"]["clump_id"], self.at("clumped")["curve"]["clump_id"])

    def test_hair_with_a_rest_pose_can_be_written_and_groomed_again(self):
        self.save_shot(
            out=node("write", {"geometry": "hair"}, path="hair.json"),
            read=node("read_curves", path="hair.json"),
            again=node("frizz", {"hair": "read"}),
            fixed=node("attach", {"hair": "again", "mesh": "shot"}),
        )
        for name in "hair.json", "hair.abc":
            self.mane("run", "graph.json", f"--set=out.path={name}", "--set=shot.translate=[9,0,0]")
            read = self.at("fixed", 1, f"read.path={name}", "shot.translate=[9,0,0]")
            self.assertEqual(self.said, "")
            self.assertNotIn("rest_root", read["curve"])

    def test_curves_without_the_rest_mesh_are_reported(self):
        self.save_shot(
            guide_roots=node("scatter", {"mesh": "shot"}, count=40),
            both=node("merge", {"geometry": ["hair", "straight"]}),
            mixed=node("frizz", {"hair": "both"}),
        )
        self.at("shaped")
        self.assertEqual(self.said, "")
        self.at("shaped", 1, "shot.rotate=[0,90,0]")
        self.assertIn("only one of hair and guides is bound to a rest_mesh", self.said)
        self.at("mixed")
        self.assertIn("only some of the merged strands", self.said)

    def test_a_mirror_gives_the_mirror_image(self):
        mid_shot = f"shot.scale={json.dumps(step([1, 1, 1], [1, 1, -1]))}"
        for skin, mirrors in (
            ({"mesh": "shot"}, [mid_shot]),
            ({"mesh": "shot", "rest_mesh": "rest"}, [mid_shot, "shot.scale=[1,1,-1]"]),
        ):
            self.save_shot(**groom(skin))
            for output in GROOM:
                wanted = strands(self.at(output, 2)) * [1, 1, -1]
                for mirror in mirrors:
                    found = strands(self.at(output, 2, mirror))
                    np.testing.assert_allclose(found, wanted, atol=5e-3, err_msg=output)
                    self.assertEqual(self.said, "")

    def test_a_mirror_that_is_baked_into_the_points_is_reported(self):
        self.save({"ball": node("primitive", size=20, segments=40)})
        ball = self.at("ball")
        del ball["frame"]
        points = np.array(ball["point"]["P"])
        cap = np.c_[points[:, 0], np.maximum(points[:, 1], 0), points[:, 2]]
        self.save(
            {
                "skin": node("read_mesh", path="skin.json"),
                "roots": node("scatter", {"mesh": "skin"}, count=20),
            }
        )
        for rest in points, cap, points * [1, 8, 0.5] + 900:
            for scale in [-1, 1, 1], [1, 2, -1], [-1, -1, 1], [1, 0.01, 3]:
                poses = ({**ball, "point": {"P": P.tolist()}} for P in (rest, rest * scale))
                (self.folder / "skin.json").write_text("\n".join(map(json.dumps, poses)))
                self.at("roots", 2)
                self.assertEqual("mirror image" in self.said, np.prod(scale) < 0, scale)

    def test_a_sheet_that_bulges_to_the_other_side_is_no_mirror(self):
        faces = [[p, p + 7, p + 8, p + 1] for p in range(42) if p % 7 < 6]
        grid = [(p % 7 - 3, p // 7 - 3) for p in range(49)]
        for frame, bulge in (1, 0.1), (2, -0.1):
            points = [(x, bulge * (x * x + z * z), z) for x, z in grid]
            self.save_obj(f"skin.{frame:04}.obj", points, faces)
        skin = node("read_mesh", path="skin.####.obj")
        self.save({"skin": skin, "roots": node("scatter", {"mesh": "skin"}, count=20)})
        self.at("roots", 2)
        self.assertEqual(self.said, "")

    def test_a_cut_within_one_uv_island_does_not_show(self):
        """A flat ring, unwrapped as three quarters of one."""
        turns = np.arange(25) / 24 * 2 * np.pi
        points = [(r * np.cos(a), 0, r * np.sin(a)) for a in turns[:24] for r in (4, 8)]
        flat = [(r * np.cos(a), r * np.sin(a)) for a in 0.75 * turns for r in (0.2, 0.4)]
        faces = [[p, p + 2, p + 3, p + 1] for p in range(0, 48, 2)]
        uvs = [[flat[p] for p in face] for face in faces]
        self.save_obj("skin.obj", points, [[p % 48 for p in face] for face in faces], uvs)
        self.save(
            {
                "skin": node("read_mesh", path="skin.obj"),
                "roots": node("scatter", {"mesh": "skin"}, count=4000),
                "hair": node("grow", {"roots": "roots"}, point_count=2),
            }
        )
        hair = self.at("hair")
        roots, tangents = strands(hair)[:, 0], axes(hair)[:, 0]
        beside = (roots[:, 0] > 0) & (abs(roots[:, 2]) < 0.1)
        left, right = (tangents[beside & (side * roots[:, 2] > 0)] for side in (1, -1))
        self.assertGreater((left @ right.T).min(), np.cos(np.radians(20)))

    def save_grid(self, name, layout=None, order=None, split=False):
        """6 by 6 squares. `layout` gives the UV of a place on the face whose corner is at `x`."""
        order = order or list(range(49))
        points = [(p % 7 - 3, 0, p // 7 - 3) for p in range(49)]
        faces = [[p, p + 7, p + 8, p + 1] for p in range(42) if p % 7 < 6]
        if split:
            faces = [part for a, b, c, d in reversed(faces) for part in ([a, b, c], [a, c, d])]
        uvs = layout and [[layout(points[f[0]][0], *points[p][::2]) for p in f] for f in faces]
        faces = [[order.index(p) for p in face] for face in faces]
        self.save_obj(name, [points[p] for p in order], faces, uvs)

    def test_uv_seams_do_not_show(self):
        self.save(
            {
                "skin": node("read_mesh", path="skin.obj"),
                "roots": node("scatter", {"mesh": "skin"}, count=200),
                "hair": node("grow", {"roots": "roots"}),
            }
        )
        islands = {
            "mirrored": lambda x, z: (2 - x, z),
            "upside down": lambda x, z: (x, 9 - z),
            "on another tile": lambda x, z: (x + 10, z),
            "turned": lambda x, z: (10 + 0.6 * x - 0.8 * z, 0.8 * x + 0.6 * z),
        }
        for name, island in islands.items():
            self.save_grid(
                "skin.obj", lambda side, x, z, island=island: island(x, z) if side >= 1 else (x, z)
            )
            np.testing.assert_allclose(
                axes(self.at("hair"))[:, 0], [[1, 0, 0]] * 200, atol=1e-4, err_msg=name
            )

    def test_renumbered_points_are_reported_and_other_faces_are_not(self):
        self.save(
            {
                "rest": node("read_mesh", path="rest.obj"),
                "shot": node("read_mesh", path="shot.####.obj"),
                "roots": node("scatter", {"mesh": "shot", "rest_mesh": "rest"}, count=9),
                "later": node("scatter", {"mesh": "shot"}, count=9),
                "mapped": node(
                    "mesh_motion_mapper", {"guide": "rest", "driven": "rest", "target": "shot"}
                ),
            }
        )
        self.save_grid("rest.obj")
        self.save_grid("shot.0001.obj", split=True)
        self.save_grid("shot.0002.obj", order=[*range(10), 30, *range(11, 30), 10, *range(31, 49)])
        for output in "roots", "later", "mapped":
            self.at(output, 1)
            self.assertEqual(self.said, "")
            self.at(output, 2)
            self.assertIn("renumbered", self.said)

    def test_a_groom_that_is_far_from_its_mesh_or_in_other_units_is_reported(self):
        self.save_shot(
            moved=node("transform", {"geometry": "curled"}),
            fixed=node("attach", {"hair": "moved", "mesh": "shot"}),
        )
        self.at("fixed", 1, "moved.scale=1.02")
        self.assertEqual(self.said, "")
        for mistake in "scale=100", "scale=0.01", "scale=2.54", "translate=[0,120,0]":
            self.at("fixed", 1, f"moved.{mistake}")
            self.assertIn("roots are far from the mesh", self.said)
        self.at("roots", 1, "shot.scale=2.54")
        self.assertIn("check the units of both", self.said)

    def test_a_head_far_from_the_origin_keeps_its_hair_still(self):
        turn = {"keys": [[1, [0, 0, 0]], [9, [7, 20, 0]]]}
        self.save(
            {
                "ball": node("primitive", size=20, segments=128),
                "head": node("transform", {"geometry": "ball"}, rotate=turn),
                "roots": node("scatter", {"mesh": "head", "rest_mesh": "ball"}, count=200),
                "hair": node("grow", {"roots": "roots"}, length=25, point_count=2),
            }
        )
        far = "head.translate=[50000,0,50000]"
        for frame in 1, 4, 7:
            found = strands(self.at("hair", frame, far)) - [50000, 0, 50000]
            self.assertEqual(self.said, "")
            np.testing.assert_allclose(found, strands(self.at("hair", frame)), atol=0.015)
        self.at("hair", 1, far, "head.scale=[1,2,1]")
        self.assertIn("so far from the origin", self.said)

    def test_thousands_of_merged_inputs_keep_their_order_and_fit_in_the_cache(self):
        nodes = {"merged": node("merge", {"geometry": [f"hair{i}" for i in range(4000)]})}
        for i in range(4000):
            nodes[f"skin{i}"] = node(
                "primitive", shape="plane", segments=1, center=[0, i % 1000, 0]
            )
            nodes[f"roots{i}"] = node("scatter", {"mesh": f"skin{i}"}, count=1)
            nodes[f"hair{i}"] = node("grow", {"roots": f"roots{i}"}, point_count=2)
        nodes["hair7"]["params"]["width"] = step(0.01, 2)
        self.save(nodes)
        merged = self.at("merged", 2)
        np.testing.assert_allclose(strands(merged)[:, 0, 1], np.arange(4000) % 1000)
        self.assertEqual(np.flatnonzero(np.array(merged["point"]["width"]) == 2).tolist(), [14, 15])
        self.mane("run", "graph.json", "--node=merged", "--cache=cache")
        self.mane("cache", "verify", "cache")
