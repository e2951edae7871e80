"""The `elevenlabs` kind: a hosted agent on its own runtime, with every tool mocked."""
