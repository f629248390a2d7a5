from django.test import Client


class ApiClient(Client):
    """Sends a token, takes paths below /api/v1/, and sends a body as JSON unless it is given another type."""

    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Bearer {token}"})

    def generic(self, method, path, *arguments, **options):
        return super().generic(
            method, path if path.startswith(("/", "http")) else f"/api/v1/{path}", *arguments, **options
        )

    def post(self, path, data=None, content_type="application/json", **options):
        return super().post(path, data, content_type, **options)

    def put(self, path, data="", content_type="application/json", **options):
        return super().put(path, data, content_type, **options)

    def patch(self, path, data="", content_type="application/json", **options):
        return super().patch(path, data, content_type, **options)
