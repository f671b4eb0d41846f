"""Finding Tesseract's language data. The program itself is part of the PDF library."""

import os
import sys
from glob import glob

from extract.errors import ConfigError
from extract.sources.reading import Ocr

_FOLDERS = (
    "/usr/share/tesseract-ocr/*/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
    f"{sys.prefix}/share/tessdata",
)


def find_ocr(languages: str) -> Ocr:
    """`languages` is as Tesseract takes them: "eng", or "eng+deu"."""
    given = os.environ.get("TESSDATA_PREFIX")
    folders = [given] if given else [each for pattern in _FOLDERS for each in sorted(glob(pattern), reverse=True)]
    missing = names = languages.split("+")
    for folder in folders:
        lacking = [name for name in names if not os.path.isfile(os.path.join(folder, f"{name}.traineddata"))]
        if not lacking:
            return Ocr(languages, folder)
        missing = min(missing, lacking, key=len)
    packages = " ".join(f"tesseract-ocr-{name.replace('_', '-')}" for name in missing)
    raise ConfigError(
        f"`source.ocr` needs Tesseract's data for {', '.join(missing)}, which is not "
        f"{f'in TESSDATA_PREFIX, {given}' if given else 'installed'}. "
        f"On Debian or Ubuntu, install it with: sudo apt-get install {packages}\n"
        "Elsewhere, set TESSDATA_PREFIX to the folder of the .traineddata files. Names have three letters, as in deu."
    )
