"""Save summaries and densities as versioned JSON, and load them without evaluating anything."""

import hashlib
import json
import os
import secrets
from pathlib import Path
from typing import Any

from symlogdens.errors import SymlogdensError
from symlogdens.limits import MAX_SAVED_BYTES
from symlogdens.output.records import decode, encode

VERSION = 1
_KINDS = ("Summary", "Density", "JointDensity")


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def to_json(saved: Any) -> str:
    """The text of the file."""
    content = encode(saved)
    document = {"format": "symlogdens", "version": VERSION, "sha256": _checksum(content), "content": content}
    text = json.dumps(document, separators=(",", ":"), allow_nan=False)
    if len(text) >= MAX_SAVED_BYTES:
        raise SymlogdensError(
            f"The file would pass {MAX_SAVED_BYTES >> 20} MiB; use fewer columns or lower orders."
        )
    return text


def save(saved: Any, path: str | os.PathLike[str]) -> None:
    """Write the file beside its place and then move it there, so that an earlier one survives a failure."""
    text, target = to_json(saved), Path(path).resolve()
    draft = target.parent / f".{target.name}.{secrets.token_hex(4)}.tmp"
    try:
        try:
            with draft.open("x", encoding="ascii") as file:
                file.write(text + "\n")
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise SymlogdensError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def load(path: str | os.PathLike[str]) -> Any:
    """Read a `Summary`, `Density` or `JointDensity` that `save` wrote. A damaged file is refused."""
    try:
        with open(path, "rb") as file:
            raw = file.read(MAX_SAVED_BYTES + 1)
    except OSError as error:
        raise SymlogdensError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(raw) > MAX_SAVED_BYTES:
        raise SymlogdensError(f"{path} is larger than a saved file can be, {MAX_SAVED_BYTES >> 20} MiB.")
    try:
        document = json.loads(raw)
    except (ValueError, RecursionError):
        raise SymlogdensError(f"{path} is cut short or is not JSON; give a file that `save` wrote.") from None
    if not isinstance(document, dict) or document.get("format") != "symlogdens":
        raise SymlogdensError(f"{path} is not a symlogdens file; give one that `save` wrote.")
    version, content = document.get("version"), document.get("content", {})
    if type(version) is int and version > VERSION:
        raise SymlogdensError(
            f"{path} has format version {version}, from a newer release; upgrade symlogdens."
        )
    try:
        if type(version) is not int or version != VERSION or document.get("sha256") != _checksum(content):
            raise ValueError("it was changed after it was saved")
        if content["type"] not in _KINDS:
            raise ValueError("it holds neither a summary nor a density")
        return decode(content)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        cause = str(error)[:200].rstrip(".")
        raise SymlogdensError(
            f"{path} is damaged: {cause}. Restore it from a copy, or make it again."
        ) from None
