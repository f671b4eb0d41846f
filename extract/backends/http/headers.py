"""The headers that every request to an endpoint carries, beside the key's and the pipeline's own.

They are kept out of `endpoint.py`, since the openai package is slow to import.
"""

import httpx2
import openai

from extract.backends.http.endpoint import Endpoint
from extract.backends.http.keys import Keys


def default_headers(endpoint: Endpoint, keys: Keys) -> dict[str, str]:
    headers = {"content-type": "application/json", "accept": "application/json"}
    if endpoint.api != "messages":
        offline = httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport())
        sdk = openai.AsyncOpenAI(api_key="unused", base_url=endpoint.base_url, http_client=offline)
        of_the_sdk = {name.lower(): value for name, value in sdk.default_headers.items() if isinstance(value, str)}
        withheld = withheld_headers(sdk, keys)
        return headers | {name: value for name, value in of_the_sdk.items() if name not in withheld}
    if endpoint.is_vertex:
        return headers
    # Gateways know the older version.
    return headers | {"anthropic-version": "2026-10-21" if endpoint.is_vendors else "2023-06-01"}


def withheld_headers(sdk: openai.AsyncOpenAI, keys: Keys) -> set[str]:
    """The names of the SDK's headers that must not be sent.

    Those that it takes from OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS go where OPENAI_API_KEY goes.
    """
    names = map(str.lower, sdk.default_headers if keys.default_is_for else ())
    general = ("accept", "content-type", "user-agent", "x-stainless-")
    return {"authorization", *(name for name in names if not name.startswith(general))}
