"""`extract --env-file`."""

import io
from pathlib import Path

import webencodings
from dotenv.main import DotEnv
from dotenv.parser import parse_stream

from extract import secrets
from extract.errors import ConfigError


def load_env_file(path: str) -> None:
    """Add the file's variables to this process's environment, which workers inherit. One that is set already stays."""
    text = _read(path)
    # python-dotenv would skip such a line, and the run would go on with a default endpoint or database.
    for statement in parse_stream(io.StringIO(text, newline=None)):
        if statement.error or "=" in (statement.key or "") or "\0" in statement.original.string:
            lines = statement.original.string
            number = statement.original.line + lines.removesuffix(lines.lstrip()).count("\n")
            # The line is not quoted, since it may hold a secret.
            raise ConfigError(f"Line {number} of {path} is not NAME=value. Write it so, and close any quote.")
    variables = DotEnv(None, io.StringIO(text, newline=None), override=False)
    variables.set_as_environment_variables()
    # The user's own code may read any of them, and quote it in an error.
    for name, value in variables.dict().items():
        if value and "://" in value:
            secrets.remember_url(value)
        elif value and secrets.is_credential(name, value):
            secrets.remember_credential(value)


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
