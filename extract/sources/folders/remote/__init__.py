"""Sources behind a URL, through fsspec. A local run imports nothing from here."""

from extract.sources.folders.remote.bucket import BucketFolder
from extract.sources.folders.remote.web_folder import WebFolder
