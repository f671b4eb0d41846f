"""Running `key_command`, which prints an API key."""

import asyncio
import shutil
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from extract.config import secrets
from extract.config.pipeline import ModelSettings
from extract.errors import RunStopped, StopReason
from extract.text import excerpt
from extract.wording import setting

_LONGEST_SECONDS = 60
_LONGEST_EXCERPT = 400
_TRY_IT = "Run it by hand, as the user that runs extract: it must print the key alone, and ask nothing."


def check_is_installed(settings: ModelSettings) -> None:
    """Raise RunStopped if the command's program cannot be found."""
    program = settings.key_command[0]
    if not shutil.which(settings.folder.absolute() / program if "/" in program else program):
        raise _failed(settings, "was not found, or is not executable. Install it, or give its full path.")


async def printed_key(settings: ModelSettings) -> str:
    """Run the command in the pipeline file's folder, with no shell. Raises RunStopped."""
    check_is_installed(settings)
    try:
        process = await asyncio.create_subprocess_exec(
            *settings.key_command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, cwd=settings.folder
        )
    except OSError as error:
        raise _failed(settings, f"could not be started: {error.strerror}. {_TRY_IT}") from None
    try:
        output, complaint = await asyncio.wait_for(process.communicate(), _LONGEST_SECONDS)
    except TimeoutError:
        raise _failed(settings, f"did not end within {_LONGEST_SECONDS} s. {_TRY_IT}") from None
    finally:
        with suppress(ProcessLookupError, TimeoutError):
            process.kill()
            # A child of the command can keep its pipes open, and `wait` would wait for those.
            await asyncio.wait_for(process.wait(), 1)
    key = output.decode(errors="replace").strip()
    for line in key.splitlines():
        secrets.remember_credential(line)
    if process.returncode:
        words = secrets.without_random_words(secrets.strike_from_error(complaint.decode(errors="replace")))
        said = f": {excerpt(words, _LONGEST_EXCERPT)}" if words.strip() else "."
        raise _failed(settings, f"failed with exit code {process.returncode}{said}\n{_TRY_IT}")
    if not (key and key.isascii() and key.isprintable()):
        raise _failed(settings, f"printed {'more than a key' if key else 'nothing'}. {_TRY_IT}")
    return key


def _failed(settings: ModelSettings, what: str) -> RunStopped:
    # The arguments are left out, since one may be a password.
    program = secrets.without_random_words(settings.key_command[0].split()[0])
    return RunStopped(StopReason.AUTH, f"{setting(settings.section, 'key_command')} ({program}) {what}")
