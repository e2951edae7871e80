"""A LiveKit Agents class, in text. Only `spec` may be imported without that package."""
