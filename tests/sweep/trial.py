"""Runs one case, and reports on many."""

import dataclasses
import pathlib
import tempfile
import time

import mane
import measures
from cases import SOLVERS, Case
from scenes import FAMILIES
from shot import Shot
from stage import Stage


@dataclasses.dataclass
class Result:
    case: Case
    values: dict
    messages: list
    released: int = 0
    seconds: float = 0

    def line(self, promises):
        values = " ".join(f"{promise}={self.values[promise]:.3g}" for promise in promises)
        return f"{self.case} ({self.seconds:.1f} s, {self.released} let go)\n    {values}"


def set_stage(case, folder, params):
    stage = Stage(case, folder)
    FAMILIES[case.family](stage)
    stage.settings.update(params)
    stage.finish()
    return stage


def write_graph(case, path, params):
    """The strands that the graph reads go into a folder beside it."""
    folder = path.resolve().with_suffix(".files")
    folder.mkdir(parents=True, exist_ok=True)
    set_stage(case, folder, params).builder.save(path)


def run(case, params):
    start = time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        try:
            shot = Shot(set_stage(case, pathlib.Path(folder), params))
        except mane.Error as error:
            return Result(case, {"runs": 1}, [str(error)])
        values = measures.measure(shot)
    return Result(case, values, shot.said, shot.released.any(0).sum(), time.process_time() - start)


def counts(results, is_kept):
    """Kept of tried, in a column for each solver."""
    columns = ([is_kept(r) for r in results if r.case.solver == solver] for solver in SOLVERS)
    return "".join(f"{f'{sum(kept)}/{len(kept)}':>11}" for kept in columns)


def print_summary(results):
    heading = "".join(f"{solver:>11}" for solver in SOLVERS)
    print(f"\n{'Promise kept':18}{heading}{'limit':>7}{'worst':>10}")
    for promise, (limit, meaning) in measures.LIMITS.items():
        if tried := [result for result in results if promise in result.values]:
            worst = max(tried, key=lambda result: result.values[promise])
            kept = counts(
                tried, lambda r, promise=promise: promise not in measures.broken(r.values)
            )
            value = worst.values[promise]
            where = worst.case.name if value else ""
            print(f"{promise:18}{kept}{limit:7}{value:10.3g}  {where:17}{meaning}")
    print(f"\n{'All kept':18}{heading}{'let go':>8}  broken")
    for family in [*dict.fromkeys(result.case.family for result in results), "all"]:
        tried = [result for result in results if family in (result.case.family, "all")]
        kept = counts(tried, lambda result: not measures.broken(result.values))
        broken = {promise for result in tried for promise in measures.broken(result.values)}
        names = " ".join(sorted(broken)) if family != "all" else ""
        print(f"{family:18}{kept}{sum(result.released for result in tried):8}  {names}")
    print(f"\n{sum(result.seconds for result in results):.0f} s of CPU time")
