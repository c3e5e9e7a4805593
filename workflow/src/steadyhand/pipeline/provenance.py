"""The record of what made a run's results: code, config, packages and jobs."""

import json
import os
import platform
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from steadyhand.files.atomic import atomic_path
from steadyhand.pipeline.config import task_of

SOURCE_FOLDERS = ("workflow", "config", "envs")


def record_run(root: Path, config: dict[str, Any], dag: Any) -> None:
    """Write provenance.json, and keep a copy, since later runs redo only a part of the results."""
    now = datetime.now(UTC)
    record = {
        "started": now.isoformat(timespec="seconds"),
        "arguments": sys.argv[1:],
        **_revision(root),
        "config": config,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": dict(
            sorted((each.name, each.version) for each in metadata.distributions() if each.name)
        ),
        "jobs": _jobs(dag, config),
    }
    results = Path(config["results"])
    (results / "provenance").mkdir(parents=True, exist_ok=True)
    for name in (f"provenance/{now:%Y-%m-%dT%H-%M-%S}.json", "provenance.json"):
        with atomic_path(results / name) as scratch:
            scratch.write_text(json.dumps(record, indent=1, default=str))


def _revision(root: Path) -> dict[str, str | None]:
    """An installed copy may sit inside somebody's repository, which is none of our business."""
    if not ((root / ".git").exists() and shutil.which("git")):
        return {"commit": _installed_commit(), "uncommitted_changes": None}
    new_files = _git(root, "ls-files", "-z", "--others", "--exclude-standard", *SOURCE_FOLDERS)
    diff = ("diff", "--no-color", "--no-ext-diff")
    patches = [_git(root, *diff, "HEAD")] + [
        _git(root, *diff, "--no-index", "--", os.devnull, file)
        for file in new_files.split("\0")
        if file
    ]
    commit = _git(root, "rev-parse", "--verify", "HEAD").strip()
    if not commit:
        return {"commit": None, "uncommitted_changes": None}
    return {"commit": commit, "uncommitted_changes": "".join(patches)}


def _git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def _installed_commit() -> str | None:
    """pip notes the commit when it installs from a git URL."""
    for package in metadata.distributions(name="steadyhand"):
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None


def _jobs(dag: Any, config: dict[str, Any]) -> list[dict[str, Any]]:
    """The DAG, with each job after those that it needs. `needs` holds positions in this list."""
    jobs = [job for layer in dag.toposorted() for job in layer if job.benchmark]
    position = {job: number for number, job in enumerate(jobs)}
    return [
        {
            "rule": job.rule.name,
            "wildcards": dict(job.wildcards.items()),
            "task": task_of(job.wildcards, config),
            "benchmark": os.path.relpath(job.benchmark, config["results"]),
            "needs": sorted(
                position[other] for other in dag.job_dependencies(job) if other in position
            ),
            "priority": job.rule.expand_priority(job.wildcards_dict, job.input, 1),
            "runs_now": dag.needrun(job),
        }
        for job in jobs
    ]
