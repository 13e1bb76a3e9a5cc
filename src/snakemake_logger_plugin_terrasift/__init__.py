"""A Snakemake logger that passes the workflow's events to ``terrasift run``, as lines of JSON.

Snakemake finds its loggers by the name of a top-level package, so this one stands apart.
"""

import json
import os
from dataclasses import dataclass, field
from logging import LogRecord
from typing import Optional

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from snakemake_interface_logger_plugins.settings import LogHandlerSettingsBase

FIELDS = {
    LogEvent.JOB_INFO: ("jobid", "rule_name", "rule_msg"),
    LogEvent.RUN_INFO: ("stats",),
    LogEvent.JOB_FINISHED: ("job_id",),
    LogEvent.JOB_ERROR: ("jobid", "log", "rule_msg"),
    LogEvent.ERROR: ("message",),
}


@dataclass
class LogHandlerSettings(LogHandlerSettingsBase):
    """The option ``--logger-terrasift-pipe``."""

    # Snakemake reads this annotation, and knows only this spelling.
    pipe: Optional[int] = field(  # noqa: UP045
        default=None, metadata={"help": "The descriptor to write to.", "required": True}
    )


class LogHandler(LogHandlerBase):
    """Leaves Snakemake's own text output as it is."""

    writes_to_stream = writes_to_file = needs_rulegraph = False
    has_filter = has_formatter = True

    def __post_init__(self) -> None:
        assert isinstance(self.settings, LogHandlerSettings) and self.settings.pipe is not None
        self._pipe = self.settings.pipe
        os.set_inheritable(self._pipe, False)

    def emit(self, record: LogRecord) -> None:
        """Pass on the events that tell of progress or of a failure."""
        if (event := getattr(record, "event", None)) in FIELDS:
            facts = {name: getattr(record, name, None) for name in FIELDS[event]}
            with open(self._pipe, "w", encoding="utf-8", closefd=False) as pipe:
                print(json.dumps({"event": event, **facts}, default=str), file=pipe)
