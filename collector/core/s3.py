"""Storage in an S3 bucket."""

import shutil
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import Any

from botocore.config import Config
from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

MOST_BYTES_IN_MEMORY = 8 * 2**20


class BucketStorage(S3Storage):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # Many S3-compatible services refuse the checksums that boto3 adds by default.
        self.client_config: Config = self.client_config.merge(
            Config(request_checksum_calculation="when_required", response_checksum_validation="when_required")
        )

    def body(self, name: str, **options: str) -> Any:
        """A stream, in one call. The library's own files take three, and hold the whole object in memory."""
        try:
            return self.connection.meta.client.get_object(Bucket=self.bucket_name, Key=name, **options)["Body"]
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
                raise FileNotFoundError(name) from None
            raise

    def _open(self, name: str, mode: str = "rb") -> File:
        copy = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115 (the caller closes it)
        with closing(self.body(name)) as body:
            shutil.copyfileobj(body, copy)
        file = File(copy, name)
        file.size = copy.tell()
        file.seek(0)
        return file
