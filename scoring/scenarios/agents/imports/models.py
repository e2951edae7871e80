"""A platform's name for a model, as the keys of an agent file."""

import re

from scoring.errors import InputError, printable

_COMPATIBLE = {
    "google": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
}
"""Sellers with an OpenAI-compatible endpoint: its address, and the usual variable for its key."""
_SELLERS = {r"ft:|gpt-(?!oss)|chatgpt-|o\d": "openai", "claude-": "anthropic", "gemini-": "google"}


class UnknownModelError(InputError):
    """The user has to say which model to run it on."""


def model_keys(name: str, seller: str = "", provider: str = "") -> dict[str, str]:
    """With a `provider`, the name is taken as it stands."""
    if not name:
        raise UnknownModelError("The export does not say which model the agent uses.")
    if provider:
        return {"kind": provider, "model": name}
    if re.search("realtime|-voice|-live|native-audio", name):
        raise UnknownModelError(f"{printable(name)} takes speech, so it cannot replay text.")
    seller = seller or next((by for start, by in _SELLERS.items() if re.match(start, name)), "")
    if seller == "openai":
        # Vapi may add a region after a colon. A fine-tuned model's colons are its own.
        return {"kind": "openai", "model": name if name.startswith("ft:") else name.split(":")[0]}
    if seller == "anthropic":
        return {"kind": "claude", "model": _claude(name)}
    if seller in _COMPATIBLE:
        address, key = _COMPATIBLE[seller]
        return {"kind": "openai", "model": name, "base_url": address, "api_key": f"${{{key}}}"}
    whose = f"{name} of the provider “{seller}”" if seller else name
    raise UnknownModelError(f"callqa does not know where to ask the model {printable(whose)}.")


def _claude(name: str) -> str:
    """Retell writes claude-4.5-haiku for claude-haiku-4-5, and ElevenLabs has @ before a date."""
    if found := re.fullmatch(r"claude-([4-9])(?:\.(\d))?-([a-z]+)", name):
        return "-".join(filter(None, ["claude", found[3], found[1], found[2]])).removesuffix("-0")
    return name.replace("@", "-")
