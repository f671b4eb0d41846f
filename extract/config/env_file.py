"""The file of environment variables that `extract --env-file` reads."""

import io
import logging
import os
import re
from collections import ChainMap
from pathlib import Path

import webencodings
from dotenv.parser import parse_stream
from dotenv.variables import Variable, parse_variables

from extract.config import secrets
from extract.errors import ConfigError

log = logging.getLogger("extract")

_NAME = re.compile(r"[A-Za-z_]\w*")


def load_env_file(path: str) -> None:
    """Add the file's variables to this process's environment, which workers inherit. One that is set already stays."""
    for name, value in _variables(path).items():
        if not os.environ.setdefault(name, value) and value:
            log.warning(f"{name} is empty in the shell, and that won over its value in {path}. Unset it there.")
        # The user's own code may read any of them, and quote it in an error.
        if "://" in value:
            secrets.remember_url(value)
        elif secrets.is_secret_variable(name, value):
            secrets.remember_credential(value)


def _variables(path: str) -> dict[str, str]:
    """Return the file's variables. An error never quotes its line, which may hold a secret."""
    variables: dict[str, str] = {}
    known = ChainMap(os.environ, variables)
    for name, written, (lines, start), is_bad in parse_stream(io.StringIO(_read(path), newline=None)):
        if name is None and not is_bad:
            continue
        number = start + lines.removesuffix(lines.lstrip()).count("\n")
        # python-dotenv would skip such a line, and the run would go on with a default endpoint or database.
        if name is None or written is None or not _NAME.fullmatch(name) or "\0" in lines:
            raise ConfigError(
                f"Line {number} of {path} is not NAME=value. "
                "Write it so, with only letters, digits and _ in the name, and close any quote."
            )
        parts = list(parse_variables(written))
        value = "".join(part.resolve(known) for part in parts)
        # With a part missing, s3://bucket/${STAGE} would be the whole bucket.
        has_gap = any(isinstance(part, Variable) and part.default is None and not part.resolve(known) for part in parts)
        if has_gap and value and name not in os.environ:
            raise ConfigError(
                f"Line {number} of {path} uses a variable that is empty or not set. "
                "Set it above that line, or write it as ${NAME:-} if it may be empty."
            )
        variables[name] = value
    return variables


def _read(path: str) -> str:
    try:
        # A byte order mark decides the encoding, since Windows PowerShell writes UTF-16.
        text: str = webencodings.decode(Path(path).read_bytes(), "utf-8", errors="strict")[0]
    except OSError as error:
        raise ConfigError(
            f"Cannot read the --env-file {secrets.masked(path)}: {error.strerror}. "
            "Give the path of a file with NAME=value lines."
        ) from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    return text
