"""A rule's working files, named by all that they are made from: they are current if they exist."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from typing import Any

from snakemake.io import ancient, flag

from terrasift.runtime.code import code_digest
from terrasift.runtime.digests import digest
from terrasift.runtime.options import keys_of
from terrasift.runtime.record import WORK
from terrasift.runtime.replicates import SHARE_FILE, share_name
from terrasift.runtime.warm import ADDRESS_VARIABLE, CLIENT, JOB_ENVIRONMENT
from terrasift.settings import select
from terrasift.study.study_run import StudyRun


class Step:
    """The rule that runs the script ``name``, in the ``stage`` that ``--until`` knows it by.

    It is given the settings that ``options`` declares. ``method`` is the digest of those, of the
    content of the files that they name, and of its code. A step that names the batches of others is
    also made from the methods of those that it ``plans``, and one that ``states_run`` from every
    setting and input.
    """

    def __init__(
        self,
        run: StudyRun,
        name: str,
        stage: str | None,
        options: type,
        plans: Sequence["Step"] = (),
        states_run: bool = False,
    ) -> None:
        self._run, self.name, self.stage = run, name, stage
        self._settings = select(run.settings, keys_of(options))
        also = [each.method for each in plans] + [run.study] * states_run
        self.method: str = digest([run.content_of(self._settings), code_digest(name), also])
        self.inputs: dict[str, str] = {}
        self.outputs: dict[str, str] = {}
        self.log = run.path_of(f"logs/{name}.log")
        self.batch_log = run.path_of(f"logs/{name}/{{batch}}.log")
        run.steps[name] = self

    @property
    def folder(self) -> str:
        """The name of its working folder. Its inputs' names stand for all that went before."""
        return f"{self.name}-{digest([self.method, self.inputs])}"

    def reads(self, **files: Any) -> dict[str, Any]:
        """The rule's ``input``: other rules' outputs, or None. Their dates do not count."""
        given = {name: str(path) for name, path in files.items() if path}
        self.inputs = {n: os.path.relpath(path, self._run.path_of()) for n, path in given.items()}
        return {name: ancient(path) for name, path in given.items()}

    def writes(self, **files: str) -> dict[str, Any]:
        """The rule's ``output``, within its working folder. What is in results/ is published."""
        return self.writes_at(
            **{n: _flagged(f"{WORK}/{self.folder}/{file}", file) for n, file in files.items()}
        )

    def writes_at(self, **files: str) -> dict[str, Any]:
        """The same by paths within the results folder, for files that have digests of their own."""
        self.outputs = {name: str(file) for name, file in files.items()}
        return {name: _flagged(self._run.path_of(file), file) for name, file in files.items()}

    def null_shares(self, jobs: int) -> Callable[[Any], list[str]]:
        """The further ``input`` of a rule whose null planets so many other jobs draw."""
        return lambda _: [
            ancient(self._run.path_of(SHARE_FILE.format(batch=share_name(self.folder, i, jobs))))
            for i in range(jobs if jobs > 1 else 0)
        ]

    def inputs_of_share(self, wildcards: Any) -> list[str]:
        """The ``input`` of such a job: that of the rule that it draws for."""
        drawn_for = self._run.steps[wildcards.batch.partition("-")[0]]
        return [ancient(self._run.path_of(path)) for path in drawn_for.inputs.values()]

    @property
    def description(self) -> dict[str, Any]:
        """What its jobs are told. Whatever is given the plan may open the DEM."""
        tiles = self._run.settings["resolved"]["tiles"] * ("plan" in self.inputs)
        return {
            "method": self.method,
            "folder": self.folder,
            "settings": self._settings,
            "reads": self._run.files_in([self._settings, tiles]),
            "inputs": self.inputs,
            "outputs": self.outputs,
        }


def script_command(run: StudyRun) -> str:
    """Every rule's ``shell``: its script, run by the Python that runs Snakemake.

    The log's name tells which script, as a workflow that uses this one as a module renames rules.
    """
    words = ["env", *map("=".join, JOB_ENVIRONMENT.items()), sys.executable]
    if address := os.environ.get(ADDRESS_VARIABLE):
        words += ["-IS", str(CLIENT), address]
    else:
        words += ["-P", "-m", "terrasift.runtime.job"]
    command = shlex.join([*words, str(run.description_file)])
    escaped = command.replace("{", "{{").replace("}", "}}")
    return escaped + " {log:q} {threads} >{log:q} 2>&1"


def _flagged(path: str, like: str) -> Any:
    """With the marks, such as ``directory``, that a rule gave the file's own name."""
    for name, value in getattr(like, "flags", {}).items():
        path = flag(path, name, value)
    return path
