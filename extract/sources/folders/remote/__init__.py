"""Sources behind a URL, through fsspec. A local run imports nothing from here."""
