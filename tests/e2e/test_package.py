"""The installed product, moved away from where it was built and installed."""

import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

import numpy as np
from command import BUILD, ROOT, CommandTest, hair_shot, node

SANITIZED = re.search(r"MANE_SANITIZE:STRING=\w", (BUILD / "CMakeCache.txt").read_text())


def run(*arguments, **options):
    done = subprocess.run(
        [*map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    if done.returncode:
        raise AssertionError(f"{arguments}: {done.stdout}{done.stderr}")
    return done.stdout


@unittest.skipIf(SANITIZED, "a sanitized build is not one to install")
class Package(CommandTest):
    @classmethod
    def setUpClass(cls):
        cls.home = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cmake", "--install", BUILD, "--prefix", cls.home / "installed")
        cls.prefix = (cls.home / "installed").rename(cls.home / "moved here")
        cls.program = cls.prefix / "bin/mane"

    def build(self, source, *settings):
        folder = self.folder / "build"
        run(
            "cmake",
            "-S",
            source,
            "-B",
            folder,
            "-GNinja",
            "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror",
            *settings,
        )
        run("cmake", "--build", folder)
        return folder

    def assert_runs_the_demo(self, prefix):
        self.assertIn(str(prefix), run("ldd", prefix / "bin/mane"))
        demo = prefix / "share/mane/graphs/demo.json"
        run(
            prefix / "bin/mane",
            "run",
            demo,
            "--frames=1",
            "--set=scene.density=0.01",
            cwd=self.folder,
        )
        self.assertTrue(list(self.folder.rglob("*.png")) and list(self.folder.rglob("*.usda")))

    def test_the_tree_runs_the_demo(self):
        self.assert_runs_the_demo(self.prefix)

    def test_the_debian_package_runs_the_demo(self):
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", self.folder)
        (package,) = self.folder.glob("mane_*.deb")
        self.assertIn("libuv1", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--extract", package, self.folder / "root")
        self.assert_runs_the_demo(self.folder / "root/usr")

    def test_a_new_plugin_builds_passes_and_runs(self):
        self.mane("plugin", "new", "sweep")
        self.mane("plugin", "new", "sweep", status=2)
        self.mane("plugin", "new", "a b", status=2)
        built = self.build(self.folder / "sweep")
        self.assertIn("0 tests failed out of 2", run("ctest", "--test-dir", built))
        self.assertTrue((built / "sweep.png").exists())

    def test_the_examples(self):
        built = self.build(
            self.prefix / "share/mane/plugins/examples", f"-DCMAKE_PREFIX_PATH={self.prefix}"
        )
        self.assertIn("0 tests failed out of 5", run("ctest", "--test-dir", built))
        self.environment["MANE_PLUGIN_PATH"] = str(built)
        nodes = hair_shot() | {
            "low": node("ceiling", {"geometry": "hair"}, height=2),
            "short": node("shrink", {"hair": "hair"}, factor=0),
            "late": node("lag", {"mesh": "turn"}, follow=0.25),
            "swirl": node("vortex"),
            "blown": node("moov_physics", {"hair": "hair", "forces": "swirl"}, gravity=[0, 0, 0]),
            "set": node("fractal", size=200, iterations=5000),
            "inside": node("threshold", {"raster": "set"}),
        }
        graph = self.save(nodes)

        def points(output, frame):
            return np.array(self.dump(graph, output, f"--frames={frame}")[0]["point"]["P"])

        offsets = np.array(self.dump(graph, "hair", "--frames=1")[0]["offsets"])
        roots = np.repeat(points("hair", 1)[offsets[:-1]], np.diff(offsets), axis=0)
        np.testing.assert_array_equal(points("short", 1), roots)
        np.testing.assert_array_equal(points("low", 1), np.minimum(points("hair", 1), [99, 2, 99]))
        np.testing.assert_allclose(
            points("late", 2), 0.75 * points("turn", 1) + 0.25 * points("turn", 2), atol=1e-5
        )
        self.assertGreater(np.cross(points("hair", 3), points("blown", 3))[:, 1].mean(), 1)
        for computed in (1, 0):
            pixels = self.dump(graph, "inside", "--cache=cache", "--report=r")[0]["row"]["pixels"]
            self.assertAlmostEqual(np.mean(pixels) * 9, 1.5066, delta=0.02)  # the set's area
            self.assertEqual(
                json.loads((self.folder / "r").read_text())["nodes"]["set"]["computed"], computed
            )

    def test_embedding_through_cmake_and_pkg_config(self):
        source = self.prefix / "share/mane/plugins/embedding"
        program = self.build(source, f"-DCMAKE_PREFIX_PATH={self.prefix}") / "count_points"
        arguments = [self.folder / self.save(hair_shot()), "clumps", "roots.count=5"]
        self.assertEqual(run(program, *arguments), "frame 1: curves with 30 points\n")
        edits = ("sim.drag=0.05", "sim.drag=0.9")
        live = run(program.with_name("tune_live"), *arguments[:2], *edits).splitlines()
        exact = run(
            self.program, "dump", *arguments[:2], "--digest", "--frames", "1:3"
        ).splitlines()
        self.assertEqual([a == b for a, b in zip(live, exact, strict=True)], [True, True, False])
        environment = {**os.environ, "PKG_CONFIG_PATH": "lib/pkgconfig", "LD_LIBRARY_PATH": "lib"}
        there = {"cwd": self.prefix, "env": environment}
        flags = run("pkg-config", "--cflags", "--libs", "mane", **there).split()
        run("cc", source / "count_points.c", "-o", program, *flags, **there)
        self.assertEqual(run(program, *arguments, **there), "frame 1: curves with 30 points\n")

    def test_each_header_compiles_as_c11_and_cpp17(self):
        strict = [
            "-Wall",
            "-Wextra",
            "-pedantic",
            "-Werror",
            "-fsyntax-only",
            "-I",
            self.prefix / "include",
        ]
        for header in (self.prefix / "include/mane").iterdir():
            text = f"#include <mane/{header.name}>\n"
            run("cc", "-std=c11", *strict, "-xc", "-", input=text)
            run("c++", "-std=c++17", *strict, "-xc++", "-", input=text)

    def test_only_public_symbols_are_exported(self):
        def exported(path):
            return set(run("nm", "-D", "--defined-only", "--format=just-symbols", path).split())

        header = (self.prefix / "include/mane/mane.h").read_text()
        library = self.prefix / "lib/libmane.so"
        self.assertEqual(
            exported(library), set(re.findall(r"MANE_VISIBLE[^;(]*?(mane_\w+)\(", header))
        )
        self.assertIn("soname: [libmane.so.1]", run("readelf", "-d", library))
        for plugin in (self.prefix / "lib/mane").glob("*.so"):
            self.assertEqual(exported(plugin), {"mane_plugin"}, plugin)
            self.assertNotIn("libmane.so", run("readelf", "-d", plugin))

    def test_the_manual_page_completion_and_schema(self):
        self.assertIn(
            ".B \\-\\-frames A[:B[:STEP]]", (self.prefix / "share/man/man1/mane.1").read_text()
        )
        self.assertIn("moov_physics", (self.prefix / "share/mane/graph.schema.json").read_text())
        script = (
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _mane; echo "${COMPREPLY[@]}"'
        )
        complete = [
            "bash",
            "-c",
            script,
            self.prefix / "share/bash-completion/completions/mane",
            self.program,
        ]
        self.assertEqual(run(*complete, "du"), "dump\n")
        self.assertEqual(run(*complete, "run", "--no"), "--node --no-scripts\n")
        self.assertEqual(run(*complete, "ops", "moo"), "moov_physics\n")

    def test_the_plugin_guide_shows_the_code_that_is_compiled(self):
        for page in ("plugins.md", "embedding.md"):
            listings = re.findall(
                r"`(plugins/\S+\.c)`:\n\n```c\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S
            )
            self.assertEqual(len(listings), (ROOT / "docs" / page).read_text().count("```c\n"))
            for path, listing in listings:
                self.assertIn(listing, (ROOT / path).read_text())
