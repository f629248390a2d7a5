"""Maps each kind of flag to the function that detects it."""

from collector.crowd.flags import detectors
from collector.models import Flag

DETECTORS: dict[Flag.Kind, detectors.Detector] = {
    Flag.Kind.COPY: detectors.copying,
    Flag.Kind.TEMPLATE: detectors.templates,
    Flag.Kind.SPEED: detectors.haste,
    Flag.Kind.POSITION: detectors.one_position,
    Flag.Kind.NO_IMAGE: detectors.finding_none,
    Flag.Kind.PASTED: detectors.pasting,
    Flag.Kind.GIBBERISH: detectors.mashing,
    Flag.Kind.UNRELATED: detectors.unrelated,
    Flag.Kind.ATTENTION: detectors.inattention,
}
