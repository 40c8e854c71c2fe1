"""What `check_shot` finds between points, between frames and in meshes, and its summary."""

import unittest

import bodies
import mane
import numpy as np
from common import PythonTest
from mane import Link


class ShotChecks(PythonTest):
    def check(self, builder, status=3, **arguments):
        """The findings, and the rows of the table."""
        builder.add("check", "check_shot", path="found.csv", **arguments)
        builder.save(self.folder / "shot.json")
        done = self.mane("run", "shot.json", status=status)
        findings = [line for line in done.stderr.splitlines() if line.startswith("mane: check:")]
        rows = (self.folder / "found.csv").read_text().splitlines()[1:]
        return findings, [row.split(",") for row in rows]

    def figure(self):
        builder = mane.Builder(frames=(1, 4))
        builder.add("body", "read_mesh", path=bodies.CHARACTERS["figure"][0], time_offset=-20)
        return builder

    @unittest.skipUnless(bodies.COUNTER.exists(), "it needs CGAL, and no sanitizer")
    def test_it_counts_crossing_faces_as_cgal_does(self):
        builder = self.figure()
        graph = builder.build()
        triangles = bodies.triangles_of(graph.evaluate("body", 1))
        counts = bodies.count_crossings(triangles, bodies.play(graph, "body", range(1, 5)))
        findings, rows = self.check(builder, mesh=Link("body"), summary=True)
        self.assertEqual(len(findings), 1)
        self.assertRegex(findings[0], "4 of 4 frames fail, from 1 to 4.*with soft_collider")
        self.assertEqual([int(row[4]) for row in rows], counts.tolist())
        allowed = {"mesh": Link("body"), "max_crossing_faces": int(counts.max())}
        self.assertEqual(self.check(self.figure(), 0, **allowed), ([], []))

    def test_a_span_through_a_thin_plate_is_found_when_asked_for(self):
        for asked, expected in (False, []), (True, [["1", "spans", "0", "0", "1"]]):
            builder = mane.Builder(frames=(1, 1))
            through, beside = (np.linspace([x, 5, 0], [x, -4, 0], 4) for x in (0, 9))
            plate = builder.add("plate", "primitive", shape="box", size=[5, 0.1, 5])
            hair = self.strands(builder, through + 0.1, beside)
            inputs = {"hair": hair, "collision_meshes": [plate]}
            _, rows = self.check(builder, 3 * asked, check_spans=asked, **inputs)
            self.assertEqual(rows, expected)

    def test_strands_that_cross_between_frames_are_found(self):
        builder = mane.Builder(frames=(1, 4))
        rails = [np.linspace([-5, 0, z], [5, 0, z], 4) for z in (0.3, 20)]
        stick = self.strands(builder, np.linspace([0.2, 0, -5], [0.2, 0, 5], 5), name="stick")
        fall = mane.keys({1: [0, 14, 0], 4: [0, -16, 0]})
        falling = builder.add("falling", "transform", geometry=stick, translate=fall)
        hair = builder.add("all", "merge", geometry=[self.strands(builder, *rails), falling])
        findings, rows = self.check(builder, hair=hair, check_strand_crossings=True)
        self.assertEqual([row[:3] for row in rows], [["3", "crossed strands", s] for s in "02"])
        self.assertIn("prevent_crossing", findings[0])

    def test_the_advice_fits_the_hair_and_the_mesh(self):
        cases = ("sim", 1, "moov_physics collide"), ("hair", 1, "resolve_collisions")
        for node, count, advice in *cases, ("hair", 2, "soft_collider"):
            builder = mane.Builder(frames=(1, 3))
            hair = self.strands(builder, np.linspace([0, 9, 0], [0, 0, 0], 4))
            builder.add("sim", "moov_physics", hair=hair)
            balls = [
                builder.add(f"b{i}", "primitive", size=9, center=[i, 0, 0]) for i in range(count)
            ]
            mesh = builder.add("mesh", "merge", geometry=balls)
            findings = self.check(builder, hair=Link(node), collision_meshes=[mesh], summary=True)[
                0
            ]
            self.assertEqual(len(findings), 1)
            self.assertIn(advice, findings[0])

    def test_it_needs_something_to_check(self):
        builder = mane.Builder()
        builder.add("check", "check_shot")
        builder.save(self.folder / "shot.json")
        self.assertIn("wire hair or mesh", self.mane("run", "shot.json", status=1).stderr)
