"""The headers that every request to an endpoint carries, before the pipeline's own.

They are kept out of `endpoint.py`, since the openai package is slow to import.
"""

import httpx2
import openai

from extract.backends.protocols.endpoint import ANTHROPIC_HOST, Endpoint


def default_headers(endpoint: Endpoint) -> dict[str, str]:
    key = endpoint.key()
    headers = {"content-type": "application/json", "accept": "application/json"}
    if endpoint.api != "messages":
        offline = httpx2.AsyncClient(transport=httpx2.AsyncBaseTransport())
        sdk = openai.AsyncOpenAI(api_key="unused", base_url=endpoint.base_url, http_client=offline)
        headers |= {name.lower(): each for name, each in sdk.default_headers.items() if isinstance(each, str)}
        headers.pop("authorization", None)
    elif endpoint.host == ANTHROPIC_HOST:
        headers["anthropic-version"] = "2026-10-21"
    else:
        # Gateways know the older version and its key header.
        headers |= {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
    return headers | ({"authorization": f"Bearer {key}"} if key else {})
