from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import IntConverter


class NumberConverter(IntConverter):
    """No larger than the database's integers."""

    regex = "[0-9]{1,9}"


class AnnotationUiConfig(AppConfig):
    name = "annotation_ui"

    def ready(self) -> None:
        register_converter(NumberConverter, "number")
