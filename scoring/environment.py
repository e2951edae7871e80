"""Settings that come from the environment."""

import os


def setting(name: str) -> str:
    return os.environ.get(name, "").strip()


def key_and_address(prefix: str, usual_address: str) -> tuple[str, str]:
    #: RETELL_API_KEY, VAPI_API_KEY, ELEVENLABS_API_KEY: For `import_agent`, and the last for an
    #  agent under test too. Each is also read with `CALLQA_` in front.
    key = setting(f"CALLQA_{prefix}_API_KEY") or setting(f"{prefix}_API_KEY")
    return key, setting(f"CALLQA_{prefix}_URL") or usual_address
