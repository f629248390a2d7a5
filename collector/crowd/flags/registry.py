"""Maps each kind of flag to the function that detects it."""

from collector.crowd.flags import authorship, detectors
from collector.crowd.flags.work import Detector
from collector.models import Flag

DETECTORS: dict[Flag.Kind, Detector] = {
    Flag.Kind.COPY: detectors.copying,
    Flag.Kind.TEMPLATE: detectors.templates,
    Flag.Kind.SPEED: detectors.haste,
    Flag.Kind.POSITION: detectors.one_position,
    Flag.Kind.NO_IMAGE: detectors.finding_none,
    Flag.Kind.PASTED: authorship.pasting,
    Flag.Kind.GIBBERISH: detectors.mashing,
    Flag.Kind.UNRELATED: detectors.unrelated,
    Flag.Kind.ATTENTION: detectors.inattention,
    Flag.Kind.NOT_TYPED: authorship.not_typing,
    Flag.Kind.AUTOMATED: authorship.automation,
    Flag.Kind.LEFT_PAGE: authorship.leaving,
    Flag.Kind.ASSISTANT_TEXT: authorship.assistant_text,
}
