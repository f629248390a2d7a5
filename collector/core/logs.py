"""Log records as JSON lines, so that users' text cannot forge a line."""

import json
import logging
import re
from datetime import UTC, datetime

STUDY_LINK = re.compile(r"/s/[\w-]+/([\w/-]*)(?:\?\S*)?")  # it admits whoever has it, and its query names them


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": STUDY_LINK.sub(r"/s/…/\1", record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)
