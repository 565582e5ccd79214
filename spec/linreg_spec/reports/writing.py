"""Write a file whole or not at all, so that a failure leaves the earlier one as it was."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from linreg_spec.errors import UsageError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only once it is whole."""
    real = Path(os.path.realpath(path))
    if str(path.parent) in ("/dev", "/dev/fd") or (path.exists() and not path.is_file()):
        yield path
        return
    draft = real.with_name(f".linreg-{os.getpid()}{path.suffix}")
    try:
        yield draft
        if real.exists():
            shutil.copymode(real, draft)
        draft.replace(real)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def write_all(files: Iterable[tuple[Path, str | bytes]]) -> None:
    """One that cannot be written does not cost the others."""
    refused = []
    for path, content in files:
        data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
        try:
            with replacing(path) as draft:
                draft.write_bytes(data)
        except (UsageError, OSError) as error:
            refused.append(error)
    if refused:
        raise refused[0]
