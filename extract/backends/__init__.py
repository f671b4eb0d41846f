"""What answers a work item: a chat model at an endpoint, or the embedded model."""
