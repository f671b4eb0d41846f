"""What answers a work item: a chat model at an endpoint, the embedded model, or a learned model."""
