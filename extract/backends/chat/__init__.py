"""Backends that hold a conversation with a chat model. The conversation and the mode ladder are private to them."""

from extract.backends.chat import lookups, refused_images
from extract.backends.chat.chat_backend import ChatBackend, ChatRetryState, Step
from extract.backends.chat.conversation import ChatModel, Conversation, attempt_of
from extract.backends.chat.endpoint_backend import EndpointBackend
from extract.backends.chat.mode_ladder import ModeLadder
from extract.backends.chat.probes import Probe
from extract.backends.chat.prompt import RequestTemplates, system_prompt
from extract.backends.chat.prompt_cuts import is_surely_cut
from extract.backends.chat.shared_request import SharedRequest
from extract.backends.chat.sight import USAGE_OF_A_SIGHT_TEST, OnlyInBatches, SightTest
