"""Why a pretrained model did not load, in words that name the cause."""

from http import HTTPStatus


def why_not_loaded(error: BaseException) -> str:
    """Say why a model did not load.

    Hugging Face's libraries report a refusal as a lost connection, and keep the real answer as the error's cause.
    """
    cause: BaseException | None = error
    while cause:
        match getattr(getattr(cause, "response", None), "status_code", None):
            case HTTPStatus.FORBIDDEN:
                return (
                    "the model hub refused access to it (HTTP 403). A proxy or mirror may not allow this model, or "
                    "it needs an HF_TOKEN whose account has accepted its terms."
                )
            case HTTPStatus.UNAUTHORIZED | HTTPStatus.NOT_FOUND as status:
                return f"the model hub has no such public model (HTTP {status}). Check the name, or set HF_TOKEN."
            case int(status):
                return f"the model hub answered with HTTP {status}. Try again later."
        cause = cause.__cause__ or cause.__context__
    return str(error).partition("\n")[0][:300]
