from django.contrib.auth.models import User
from django.urls import path

from annotation_ui.console import (
    analyses,
    dashboard,
    data,
    job_list,
    live,
    names,
    paintings,
    pay,
    preview,
    review,
    speakers,
    studies,
    teach,
)
from annotation_ui.console.accounts import AccountAdmin
from annotation_ui.console.site import console
from annotation_ui.console.study_settings import StudyAdmin
from annotation_ui.downloads import pages as releases
from collector.models import Study

console.register(Study, StudyAdmin)
console.register(User, AccountAdmin)
console.pages = [
    path("", dashboard.index, name="index"),
    path("live/", live.poll, name="live"),
    path("download/", dashboard.download, name="download"),
    path("studies/", studies.study_list, name="studies"),
    path("studies/<number:study_id>/", studies.study_page, name="study"),
    path("studies/<number:study_id>/state/", studies.change_state, name="study-state"),
    path("studies/<number:study_id>/preview/", preview.preview, name="preview"),
    path("studies/<number:study_id>/preview/<slug:step>/", preview.preview, name="preview"),
    path("studies/<number:study_id>/preview/<slug:step>/<number:number>/", preview.preview, name="preview"),
    path("studies/<number:study_id>/pay/", pay.ledger_page, name="pay"),
    path("studies/<number:study_id>/pay/act/", pay.act, name="pay-act"),
    path("studies/<number:study_id>/keys.csv", pay.key_table, name="keys"),
    path("studies/<number:study_id>/replies.csv", pay.replies, name="replies"),
    path("bonuses/<number:batch_id>.csv", pay.bonus_file, name="bonus-file"),
    path("studies/<number:study_id>/blind-check/", studies.blind_check, name="blind-check"),
    path("paintings/", paintings.browser, name="paintings"),
    path("paintings/<number:painting_id>/", paintings.painting_page, name="painting"),
    path("paintings/hide/", paintings.hide, name="hide"),
    path("pairs/", paintings.pair_gallery, name="pairs"),
    path("data/", data.data_page, name="data"),
    path("data/act/", data.act, name="data-act"),
    path("data/names/", names.names, name="names"),
    path("data/<number:source_id>/shareable/", data.mark_shareable, name="shareable"),
    path("releases/", releases.release_list, name="releases"),
    path("releases/<number:number>/change/", releases.change, name="change-release"),
    path("releases/tokens/revoke/", releases.revoke_token, name="revoke-token"),
    path("analyses/<slug:name>/", analyses.analysis, name="analysis"),
    path("analyses/<slug:name>.csv", analyses.table, name="analysis-table"),
    path("speakers/", speakers.speaker_list, name="speakers"),
    path("speakers/<number:speaker_id>/", speakers.speaker_page, name="speaker"),
    path("teach/", teach.lesson_list, name="lessons"),
    path("teach/<number:lesson_id>/", teach.lesson_page, name="lesson"),
    path("teach/<number:lesson_id>/act/", teach.act, name="lesson-act"),
    path("teach/tag/", teach.change_tag, name="tag"),
    path("jobs/", job_list.job_list, name="jobs"),
    path("jobs/<number:job_id>/retry/", job_list.retry, name="retry"),
    path("review/", review.studies, name="reviews"),
    path("review/<number:study_id>/", review.queue, name="review"),
    path("review/<number:study_id>/decisions/", review.trail, name="trail"),
    path("review/answers/<number:assignment_id>/", review.decide, name="decide"),
    path("review/decisions/<number:decision_id>/undo/", review.undo, name="undo"),
]
