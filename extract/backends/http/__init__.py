"""Talking to an endpoint: its address and key, the three protocols, and what its errors mean."""

from extract.backends.http.decoding import is_too_deep, parse_body, parsed_arguments
from extract.backends.http.endpoint import OPENAI_HOST, Endpoint, is_openais_host, keep_alive
from extract.backends.http.error_fields import TokenCounts, without_images
from extract.backends.http.failures import ABOUT_THE_CAP, Adjust, Basis, Failure, Wait, classify
from extract.backends.http.keys import Keys, Response
from extract.backends.http.response_reading import read_response
from extract.backends.http.wire import (
    CHARACTERS_PER_TOKEN,
    Call,
    Feature,
    Mode,
    Reply,
    Request,
    RequestTemplate,
    Round,
    Tool,
    Transport,
    estimated_tokens,
)
