"""Backends that hold a conversation with a chat model. The conversation and the mode ladder are private to them."""
