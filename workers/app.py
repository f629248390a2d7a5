"""The Celery application. Job rows are the truth; a message only says which row to look at."""

import os
from typing import Any

from celery import Celery, signals
from django.conf import settings

from collector.core.priority import give_way

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "collector.settings")

app = Celery("diptych", broker=settings.REDIS_URL or "memory://", include=["workers.tasks"])
app.conf.update(
    task_default_queue="quick",
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 1},
    beat_schedule_filename=str(settings.HOME / "beat-schedule"),
    beat_schedule={
        "tick": {"task": "diptych.tick", "schedule": 0.5, "options": {"expires": 2}},
        "heavy lane": {
            "task": "diptych.report_alive",
            "schedule": 10,
            "args": ["heavy"],
            "options": {"queue": "heavy", "expires": 300},  # on a busy machine its worker reads messages late
        },
    },
)


@signals.celeryd_after_setup.connect
def _set_priority(**details: Any) -> None:
    give_way("heavy" if set(app.amqp.queues.consume_from) == {"heavy"} else "quick")
