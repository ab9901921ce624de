"""The way to S3, and the replies that s3fs does not tell apart."""

import os
from functools import cache, partial
from typing import Any

from farkle_solver.errors import InputError


class Files:
    """The file system, for a process whose credentials may come or change after it has looked.

    Looking takes seconds where there are none, so it is done again only when S3 refuses.
    """

    def __getattr__(self, method: str) -> Any:
        return partial(_request, method)


def _request(method: str, *arguments: Any, **options: Any) -> Any:
    try:
        return getattr(connection(), method)(*arguments, **options)
    except PermissionError:
        _connection.cache_clear()
        return getattr(connection(), method)(*arguments, **options)


def connection() -> Any:
    """The fsspec file system. With no credentials it is anonymous, and reads public buckets."""
    return _connection(os.getpid())


@cache
def _connection(pid: int) -> Any:
    """One for each process, since it does not survive a fork."""
    import fsspec

    configured = fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    new = partial(
        fsspec.filesystem,
        "s3",
        use_listings_cache=False,  # others write too
        skip_instance_cache=True,  # an instance that fsspec has kept would have the old credentials
        max_concurrency=1,  # or s3fs asks for each object's size before it gets the object
        # With no limit each thread gets a connection, since it makes one request at a time.
        config_kwargs={"max_pool_connections": 0, **configured},
    )
    try:
        signed = new()
    except ImportError:
        raise InputError("An s3:// store needs the s3 extra: pip install '.[s3]'.") from None
    from botocore.exceptions import NoCredentialsError

    try:
        signed.sign("bucket/key")  # which sends nothing to S3
    except NoCredentialsError:
        return new(anon=True)
    return signed


def writable() -> Files:
    if connection().anon:
        _connection.cache_clear()
    if connection().anon:
        raise PermissionError("Writing needs credentials")
    return Files()


def create(url: str, data: bytes) -> bool:
    """Write an object unless there is one, and say whether this write won."""
    try:
        writable().pipe_file(url, data, mode="create")
    except OSError as error:
        # s3fs knows only Amazon's wording of 412, and not its 409 for two writes that meet.
        reply = getattr(error.__cause__, "response", {}).get("ResponseMetadata", {})
        if reply.get("HTTPStatusCode") in (409, 412):
            return False
        raise
    return True


def advice(error: Exception) -> str:
    if isinstance(error, PermissionError) and connection().anon:
        return "No AWS credentials were found, and without them only a public store can be read."
    return "Check the bucket, the credentials and the endpoint (AWS_ENDPOINT_URL)."
