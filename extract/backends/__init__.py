"""What answers a task: a chat model at an endpoint, the embedded model, or a learned model."""
