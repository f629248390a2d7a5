"""Log records as JSON lines, so that users' text cannot forge a line."""

import json
import logging
import re
from datetime import UTC, datetime

STUDY_LINK = re.compile(r"/s/[\w-]+/")  # it admits whoever has it


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": STUDY_LINK.sub("/s/…/", record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)
