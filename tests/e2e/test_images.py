"""TIFF and EXR textures, against files that other programs wrote: see images/make.py."""

import json
import pathlib
import random
import subprocess

import numpy as np
from command import BUILD, CommandTest, node
from images import pattern
from images.pattern import ALPHA, FINE, GREY, HEIGHT, INDICES, PALETTE, RGB, WIDE, WIDTH

FOLDER = pathlib.Path(pattern.__file__).parent
EXACT, HALF, LOSSY = 1e-6, 1e-3, 0.04
CROPPED = np.pad(RGB[2:30, 3:15], ((2, 4), (3, 4), (0, 0)))

# The colour, the alpha and the tolerance, which is also relative.
STORED = {
    "plain.tif": (RGB, 1, EXACT),
    "pillow.tif": (RGB, 1, EXACT),
    "alpha.tif": (RGB, ALPHA, EXACT),
    "premultiplied.tif": (RGB * ALPHA, ALPHA, 1e-5),
    "big_endian.tif": (FINE, 1, EXACT),
    "tiled_planes.tif": (FINE, 1, EXACT),
    "float.tif": (WIDE, 1, EXACT),
    "half.tif": (WIDE, 1, HALF),
    "double.tif": (WIDE[..., :1], 1, EXACT),
    "long.tif": (GREY, 1, EXACT),
    "grey_alpha.tif": (GREY, ALPHA, EXACT),
    "inverted.tif": (GREY, 1, EXACT),
    "bits.tif": (INDICES[..., None] > 7, 1, EXACT),
    "nibbles.tif": (INDICES[..., None] / 15, 1, EXACT),
    "palette.tif": (PALETTE[INDICES] / 255, 1, EXACT),
    "turned.tif": (RGB, 1, EXACT),
    "upside_down.tif": (RGB, 1, EXACT),
    "jpeg.tif": (RGB, 1, LOSSY),
    "short.png": (FINE[..., :1], 1, EXACT),
    **{f"{name}.exr": (RGB, 1, HALF) for name in ("no", "rle", "zips", "piz", "pxr24")},
    **{f"{name}.exr": (RGB, 1, HALF) for name in ("layer", "overscan", "acescg")},
    "b44.exr": (RGB, 1, LOSSY),
    "dwaa.exr": (RGB, 1, LOSSY),
    "dwab_red.exr": (GREY, 1, LOSSY),
    "float.exr": (WIDE, 1, EXACT),
    "mixed_tiles.exr": (WIDE, 1, HALF),
    "premultiplied.exr": (RGB * ALPHA, ALPHA, HALF),
    "grey.exr": (GREY, 1, HALF),
    "named.exr": (GREY, 1, HALF),
    "only_alpha.exr": (GREY, GREY, HALF),
    "cropped.exr": (CROPPED, CROPPED[..., 2:] > 0, HALF),
    "dwaa_cropped.exr": (CROPPED, CROPPED[..., 2:] > 0, LOSSY),
}


def linear(srgb):
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def acescg_to_rec709():
    """From the primaries and whites, by Bradford's adaptation."""

    def xyz(x, y):
        return np.array([x / y, 1, (1 - x - y) / y])

    def to_xyz(primaries, white):
        columns = np.array([xyz(*each) for each in primaries]).T
        return columns * np.linalg.solve(columns, white)

    aces, d65 = xyz(0.32168, 0.33767), xyz(0.3127, 0.329)
    cones = np.array(
        [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
    )
    adapt = np.linalg.solve(cones, np.diag((cones @ d65) / (cones @ aces)) @ cones)
    wide = to_xyz([(0.713, 0.293), (0.165, 0.83), (0.128, 0.044)], aces)
    return np.linalg.solve(to_xyz([(0.64, 0.33), (0.3, 0.6), (0.15, 0.06)], d65), adapt @ wide)


class Images(CommandTest):
    def setUp(self):
        """A strand at the middle of each pixel."""
        super().setUp()
        uvs = [[(x + 0.5) / WIDTH, 1 - (y + 0.5) / HEIGHT] for y, x in np.ndindex(HEIGHT, WIDTH)]
        hair = {
            "type": "curves",
            "offsets": list(range(0, 2 * len(uvs) + 1, 2)),
            "point": {"P": [[*uv, z] for uv in uvs for z in (0, 1)]},
            "curve": {"root_uv": uvs},
        }
        (self.folder / "hair.json").write_text(json.dumps(hair))

    def graph(self, maps):
        nodes, last = {"hair": node("read_curves", path="hair.json")}, "hair"
        for index, (name, params) in enumerate(maps.items()):
            params = {"name": name, "source": "texture", "component": "color", **params}
            nodes[f"map{index}"] = node("channel", {"geometry": last}, **params)
            last = f"map{index}"
        return self.save(nodes), last

    def read(self, maps):
        curve = self.dump(*self.graph(maps))[0]["curve"]
        return {name: np.reshape(curve[name], (HEIGHT, WIDTH, -1)) for name in maps}

    def refusal(self, path):
        return self.mane("dump", *self.graph({"map": {"path": str(path)}}), status=1).stderr

    def assert_close(self, found, expected, tolerance):
        expected = np.broadcast_to(expected, found.shape).astype(float)
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance + 2e-5)

    def test_every_encoding_is_read_as_stored(self):
        colors = self.read({name: {"path": str(FOLDER / name)} for name in STORED})
        alphas = self.read({n: {"path": str(FOLDER / n), "component": "alpha"} for n in STORED})
        for name, (color, alpha, tolerance) in STORED.items():
            with self.subTest(name):
                self.assert_close(colors[name], color, tolerance)
                self.assert_close(alphas[name], alpha, tolerance)

    def test_colours_come_linear_and_not_multiplied_by_alpha(self):
        narrowed = np.maximum(RGB @ acescg_to_rec709().T, 0)
        cases = {
            "plain.tif auto": linear(RGB),
            "big_endian.tif auto": linear(FINE),
            "premultiplied.tif auto": linear(RGB),
            "float.tif auto": WIDE,
            "premultiplied.exr auto": RGB,
            "acescg.exr auto": narrowed,
            "piz.exr acescg": narrowed,
            "piz.exr srgb": linear(RGB),
        }
        split = {case: case.split() for case in cases}
        found = self.read(
            {c: {"path": str(FOLDER / f), "color_space": s} for c, (f, s) in split.items()}
        )
        for case, expected in cases.items():
            with self.subTest(case):
                self.assert_close(found[case], expected, 2 * HALF)

    def test_color_reads_each_kind_in_its_usual_space_and_by_tile(self):
        for name, expected in ("plain.tif", linear(RGB)), ("piz.exr", RGB):
            (self.folder / "coat.1001.tx").write_bytes((FOLDER / name).read_bytes())
            dyed = node("color", {"hair": "hair"}, source="texture", path="coat.<UDIM>.tx")
            graph = self.save({"hair": node("read_curves", path="hair.json"), "dyed": dyed})
            color = self.dump(graph, "dyed")[0]["curve"]["color"]
            self.assert_close(np.reshape(color, RGB.shape), expected, HALF)

    def test_a_material_keeps_any_kind_as_an_srgb_png(self):
        (self.folder / "a.obj").write_text("mtllib a.mtl\nv 0 0 0\nusemtl a\nf 1 1 1\n")
        graph = self.save({"a": node("read_mesh", path="a.obj", materials=True)}, "mesh.json")
        for name, expected, tolerance in [
            ("plain.tif", linear(RGB), EXACT),
            ("premultiplied.exr", RGB, 0.003),
            ("dwaa.exr", RGB, LOSSY),
        ]:
            (self.folder / "a.mtl").write_text(f"newmtl a\nmap_Kd {FOLDER / name}")
            kept = bytes(self.dump(graph, "a")[0]["image:a"])
            self.assertEqual(kept[1:4], b"PNG")
            (self.folder / "kept.png").write_bytes(kept)
            found = self.read({"map": {"path": "kept.png", "color_space": "srgb"}})
            self.assert_close(found["map"], expected, tolerance)
        (self.folder / "a.mtl").write_text("newmtl a\nmap_Kd a.obj")
        self.assertIn("the texture of a is left out", self.mane("dump", graph, "a").stderr)

    def test_what_cannot_be_read_is_refused_by_name(self):
        for name, cause in {
            "cmyk.tif": "is not a readable TIFF (it is CMYK",
            "signed.tif": "is not a readable TIFF (its values are neither",
            "nan.exr": "has a NaN or an infinity at the UV",
            "no_color.exr": "is not a readable EXR (it has several channels",
            "huge.exr": "has 16385 by 16384 pixels, and the limit is",
            "pattern.py": "is not a readable PNG, JPEG, TIFF or EXR",
        }.items():
            self.assertIn(f"{name} {cause}", self.refusal(FOLDER / name))

    def test_a_file_that_is_cut_off_is_refused(self):
        for name in "plain.tif", "float.tif", "jpeg.tif", "no.exr", "mixed_tiles.exr", "dwaa.exr":
            whole = (FOLDER / name).read_bytes()
            for size in 6, len(whole) // 2, len(whole) - 9:
                with self.subTest(name=name, size=size):
                    (self.folder / name).write_bytes(whole[:size])
                    self.assertIn(f"{name} is not a readable", self.refusal(name))

    def test_a_damaged_file_is_read_or_refused_by_name(self):
        dice = random.Random(1)
        graph = self.graph({"map": {"path": "damaged"}})
        for name in 4 * ["alpha.tif", "tiled_planes.tif", "palette.tif", "piz.exr", "cropped.exr"]:
            data = bytearray((FOLDER / name).read_bytes())
            data[dice.randrange(4, 500)] ^= 1 << dice.randrange(8)
            (self.folder / "damaged").write_bytes(data)
            command = [self.program, "dump", *graph, "--digest"]
            done = subprocess.run(command, cwd=self.folder, capture_output=True, check=False)
            refused = done.returncode == 1 and b"damaged" in done.stderr
            self.assertTrue(refused or (done.returncode, done.stderr) == (0, b""), done.stderr)

    def test_no_plugin_loads_their_libraries_at_the_start(self):
        plugins = list((BUILD / "lib" / "mane").glob("*.so"))
        needed = subprocess.check_output(["readelf", "--dynamic", *plugins], text=True)
        self.assertIn("libpng", needed)
        self.assertNotRegex(needed, "libtiff|OpenEXR")
