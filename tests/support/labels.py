"""Label sets and settings for tests."""

from collector.labels.configuring import configure
from collector.labels.presets import PRESETS


def use_preset(name, **settings):
    configure({"labels": PRESETS[name], **settings})


def entries(**poles):
    return [{"key": key, "pole": pole} for key, pole in poles.items()]
