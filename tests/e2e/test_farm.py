"""`mane farm`: the jobs that it plans, and a real Slurm running them."""

import json
import os
import shutil
import subprocess

from command import MANE, ROOT, CommandTest, hair_shot, node

AWKWARD = "it's a $(sim); 100%"


class Farm(CommandTest):
    def setUp(self):
        super().setUp()
        nodes = hair_shot()
        nodes[AWKWARD] = node("moov_physics", {"hair": "sim"}, substep_count=4)
        nodes["clumps"]["inputs"]["hair"] = AWKWARD
        self.graph = self.save(nodes, "my shot.json", frames=[1, 10])
        self.flags = [
            "--chunk=4",
            "--out=farmed 100%",
            "--cache=the cache %j",
            "--set=sim.drag=0.1",
        ]
        self.mane("run", self.graph, "--out=single", "--set=sim.drag=0.1")

    def plan(self, *flags):
        return json.loads(self.mane("farm", self.graph, "--dry-run", "--json", *flags).stdout)

    def assert_as_on_one_machine(self):
        self.assertEqual(self.files_in("farmed 100%"), self.files_in("single"))
        reports = [
            json.loads(path.read_text()) for path in self.folder.glob("the cache %j/jobs/*/*.json")
        ]
        self.assertEqual(len(reports), 6)
        for name in ("sim", AWKWARD):
            self.assertEqual(sum(report["nodes"][name]["computed"] for report in reports), 10)

    def test_the_plan_serves_other_schedulers(self):
        plan = self.plan(*self.flags)
        names = [job["name"] for job in plan["jobs"]]
        self.assertEqual(
            [
                (job["kind"], job["after"], [line[-1] for line in job["commands"]])
                for job in plan["jobs"]
            ],
            [
                ("simulate", [], ["1:10"]),
                ("simulate", names[:1], ["1:10"]),
                ("shot", names[:2], ["1:10"]),
                ("frames", names[:2], ["1:4", "5:8", "9:10"]),
            ],
        )
        for job in plan["jobs"]:
            for line in reversed(job["commands"]):
                subprocess.run(line, cwd=plan["folder"], capture_output=True, check=True)
        self.assert_as_on_one_machine()

    def test_the_printed_jobs_are_a_shell_script(self):
        script = self.mane("farm", self.graph, "--dry-run", *self.flags).stdout
        subprocess.run(["sh", "-c", script], cwd=ROOT / "docs", capture_output=True, check=True)
        self.assert_as_on_one_machine()

    def test_simulations_run_as_far_as_they_are_needed_and_no_further(self):
        jobs = self.plan("--frames=2:3.5:0.5", "--node=files")["jobs"]
        self.assertEqual([job["commands"][0][-1] for job in jobs], ["1:4", "1:4", "2:3.5:0.5"])
        self.assertEqual([job["kind"] for job in self.plan("--node=hair.hair")["jobs"]], ["frames"])
        self.assertEqual(self.plan("--node=files", "--set=files.bypass=true")["jobs"], [])
        nodes = {**hair_shot(), "play": node("animation_cache", {"hair": "sim"}, path="sim.bake")}
        nodes["clumps"]["inputs"]["hair"] = "play"
        self.mane("bake", self.save(nodes, self.graph), "sim", "sim.bake")
        self.assertEqual([job["kind"] for job in self.plan()["jobs"]], ["shot", "frames"])

    def test_without_slurm_it_says_so(self):
        self.environment["PATH"] = str(self.folder)
        self.assertIn("is Slurm set up", self.mane("farm", self.graph, "--slurm", status=1).stderr)

    def submit_to_stand_ins(self, settings, *flags):
        """The arguments of each call of sbatch, whose jobs have the ids 101, 102 and so on."""
        scripts = {
            "scontrol": f"echo '{settings}'",
            "sbatch": 'printf "%s\\t" "$@" >>calls; echo >>calls; echo $((100 + $(wc -l <calls)))',
        }
        (self.folder / "slurm").mkdir(exist_ok=True)
        for name, script in scripts.items():
            (self.folder / "slurm" / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / "slurm" / name).chmod(0o755)
        self.environment["PATH"] = f"{self.folder / 'slurm'}:{os.environ['PATH']}"
        (self.folder / "calls").write_text("")
        self.mane("farm", self.graph, "--slurm", *flags)
        return [line.split("\t")[:-1] for line in (self.folder / "calls").read_text().splitlines()]

    def test_arrays_are_no_larger_than_the_cluster_allows(self):
        def sizes(settings, *flags):
            calls = self.submit_to_stand_ins(settings, "--node=hair", "--chunk=1", *flags)
            self.assertTrue(all("--open-mode=append" in call for call in calls))
            logs = {word for call in calls for word in call if word.startswith("--output=")}
            self.assertEqual(len(logs), len(calls))
            return [word[8:] for call in calls for word in call if word.startswith("--array=")]

        self.assertEqual(sizes("", "--frames=1:1200"), ["0-1000", "0-198"])
        self.assertEqual(sizes("MaxArraySize    = 4"), ["0-3", "0-3", "0-1"])
        self.assertEqual(sizes("SchedulerParameters = a,max_array_tasks=5,b"), ["0-4", "0-4"])
        self.assertEqual(sizes("MaxArraySize = 0"), [])

    def test_split_arrays_run_every_command_once(self):
        for limit in 2, 0:
            for call in self.submit_to_stand_ins(f"MaxArraySize = {limit}", *self.flags):
                last = [int(word[10:]) for word in call if word.startswith("--array=0-")] or [0]
                for task in range(last[0] + 1):
                    place = {"cwd": self.folder, "env": {"SLURM_ARRAY_TASK_ID": str(task)}}
                    subprocess.run(["/bin/sh", call[-1]], capture_output=True, check=True, **place)
            self.assert_as_on_one_machine()
            for folder in "farmed 100%", "the cache %j":
                shutil.rmtree(self.folder / folder)

    def test_a_users_dependency_adds_to_ours(self):
        def waits(*words):
            calls = self.submit_to_stand_ins("", *(f"--sbatch={word}" for word in words))
            return [
                [word for word in call if "after" in word or word[:2] == "-d"] for call in calls[:3]
            ]

        both = ["afterok:7", "afterok:101,afterok:7", "afterok:101:102,afterok:7"]
        for words in (
            ["--dependency=afterok:7"],
            ["--depend", "afterok:7"],
            ["-dafterok:7"],
            ["-d", "afterok:7"],
        ):
            self.assertEqual(waits(*words), [[f"--dependency={each}"] for each in both])
        either = ["afterok:7?afterok:8", "afterok:101", "afterok:101:102"]
        self.assertEqual(waits(f"-d{either[0]}"), [[f"--dependency={each}"] for each in either])

    def test_a_real_slurm(self):
        isolated = ["unshare", "--uts", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        if (
            not shutil.which("sbatch")
            or subprocess.run([*isolated, "true"], check=False).returncode
        ):
            self.skip_outside_ci("it needs Slurm's programs, and root to isolate them")
        command = [
            ROOT / "tests/e2e/with_slurm.sh",
            MANE,
            "farm",
            self.graph,
            "--slurm",
            *self.flags,
        ]
        done = subprocess.run(
            [*isolated, *command],
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"^(\d+ \d-\S+\n){4}$")
        self.assert_as_on_one_machine()
