import ipaddress
import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.http.request import split_domain_port
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import render

from collector.imports import drops

log = logging.getLogger("diptych.requests")

TEXT_TYPES = ("text/html", "text/css", "text/javascript", "application/json", "image/svg+xml")
MAX_FORM_BYTES = 256 * 2**10
MAX_UPLOAD_BYTES = 512 * 2**20
CONSOLE_PATH, IMPORT_PATH, API_UPLOAD_PATH = "/console/", "/console/data/", "/api/v1/uploads"


class LogRequests:
    """Logs the route and never the address, which can hold a study's link or a recruiter's ids."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        if not log.isEnabledFor(logging.INFO):
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = self.get_response(request)
        fields = {
            "method": request.method,
            "route": request.resolver_match.view_name if request.resolver_match else None,
            "status": response.status_code,
            "milliseconds": round(1000 * (time.perf_counter() - started), 1),
        }
        log.info("request", extra={"fields": fields})
        return response


class CompressText(GZipMiddleware):
    """Pictures and downloads pass through as they are."""

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_page = response.get("Content-Type", "").startswith(TEXT_TYPES) and response.status_code != 206
        if is_page and not response.get("Content-Disposition", "").startswith("attachment"):
            return super().process_response(request, response)
        return response


class ConsoleOnlyFromHere:
    """Keep the console to this machine.

    With no public URL, other machines get the participants' pages and no sign-in.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if settings.SIGN_IN_FROM_ANYWHERE or is_from_this_machine(request):
            return self.get_response(request)
        if request.path.startswith(CONSOLE_PATH):
            return render(request, "only_from_here.html", {"port": request.META.get("SERVER_PORT")}, status=403)
        request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)
        return self.get_response(request)


def is_from_this_machine(request: HttpRequest) -> bool:
    """The name counts too: a tunnel, or a page that points its own name here, also connects from this machine."""
    try:
        address = ipaddress.ip_address(request.META.get("REMOTE_ADDR", ""))
    except ValueError:
        return False
    is_loopback = (getattr(address, "ipv4_mapped", None) or address).is_loopback
    return is_loopback and split_domain_port(request.get_host())[0] in settings.OWN_HOSTS


class RefuseEarly:
    """Refuses an oversized request from its header, and an address that PostgreSQL could not hold."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return HttpResponse("The address holds a NUL character.\n", status=400, content_type="text/plain")
        if request.method == "POST" and "HTTP_TRANSFER_ENCODING" in request.META:  # Django would see no body
            return HttpResponse("Send a Content-Length.\n", status=411, content_type="text/plain")
        length = request.META.get("CONTENT_LENGTH") or ""
        if length.isdecimal() and int(length) > MAX_FORM_BYTES:
            limit = _largest_body(request)
            if int(length) > limit:
                message = f"This request is larger than the limit of {limit // 2**10:,} KB. Go back and shorten it.\n"
                return HttpResponse(message, status=413, content_type="text/plain")
        return self.get_response(request)


def _largest_body(request: HttpRequest) -> int:
    if request.path == API_UPLOAD_PATH:
        return drops.MOST_BYTES  # the API checks the token before it reads a byte
    return MAX_UPLOAD_BYTES if request.path.startswith(IMPORT_PATH) and request.user.is_superuser else MAX_FORM_BYTES
