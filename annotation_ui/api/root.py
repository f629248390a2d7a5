"""The API itself: its routers, and its description."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase
from ninja.openapi.schema import OpenAPISchema
from ninja.operation import Operation

from annotation_ui.api import dataset, imports, jobs, paintings, plans, releases, review, rows, statistics, studies
from annotation_ui.api.access import WRITE
from annotation_ui.api.errors import ERROR_SCHEMA, MEANINGS, handle_errors
from annotation_ui.api.parsing import StorableOnly

ROUTERS = {
    "Dataset": dataset.router,
    "Imports": imports.router,
    "Paintings": paintings.router,
    "Studies": studies.router,
    "Plans": plans.router,
    "Review": review.router,
    "Statistics": statistics.router,
    "Live data": rows.router,
    "Releases": releases.router,
    "Jobs": jobs.router,
}


class Docs(DocsBase):
    """Swagger UI from the installed package, where the library's default would load it from a CDN."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **arguments: Any) -> HttpResponse:
        return render(request, "api/reference.html", {"schema": self.get_openapi_url(api, arguments)})


class Api(NinjaAPI):
    def operations(self) -> list[Operation]:
        views = [view for router in self._get_bound_routers() for view in router.path_operations.values()]
        return [operation for view in views for operation in view.operations]

    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Add what every route shares: the scope that it needs, and the errors that it can give."""
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = ERROR_SCHEMA
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        errors = {status: {"description": meaning, "content": content} for status, meaning in MEANINGS.items()}
        operations = {self.get_openapi_operation_id(each): each for each in self.operations()}
        for methods in schema["paths"].values():
            for method, described in methods.items():
                scope = operations[described["operationId"]].auth_callbacks[0].scope  # type: ignore[attr-defined]
                described["description"] = f"{described.get('description', '')}\n\nScope: `{scope}`.".strip()
                possible = {status: error for status, error in errors.items() if (method, status) != ("get", 409)}
                described["responses"] = possible | described["responses"]
        return schema


api = Api(
    title="Diptych",
    version="1",
    description="Run a study and read its data. Make a token on the console's Releases page.",
    auth=WRITE,  # for a route that forgets to name its own
    docs=Docs(),
    parser=StorableOnly(),
    urls_namespace="api",
)
handle_errors(api)
for topic, router in ROUTERS.items():
    api.add_router("", router, tags=[topic])
