import shlex
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from qa.management.base import CallqaCommand, UsageError
from scoring.errors import InputError
from scoring.llm import PROVIDERS


class Command(CallqaCommand):
    help = (
        "Write an agent file from a Retell, Vapi or ElevenLabs agent. It has the prompt, model and "
        "tools, and its tool calls go to each scenario's world. No address or secret is copied."
    )
    example = "callqa import_agent retell:agent_4f2a agents/live"
    uses_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("source", metavar="SOURCE", help="an export file, retell:ID, vapi:ID or elevenlabs:ID")
        add("folder", metavar="DIR", type=Path, help="where to write agent.yaml and prompt.md")
        add("--model", metavar="NAME", default="", help="run it on this model instead")
        add("--provider", choices=PROVIDERS, default="", help="default: by the model's name")
        add("--partial", action="store_true", help="leave out knowledge bases and the like")

    def handle(self, *args: Any, source: str, folder: Path, **options: Any) -> None:
        from scoring.scenarios.agents import imports
        from scoring.scenarios.agents.imports.imported_agent import PartialImportError, write_agent
        from scoring.scenarios.agents.imports.models import UnknownModelError

        platform, _, agent_id = source.partition(":")
        try:
            if platform in imports.PLATFORMS and agent_id:
                found = imports.fetch_agent(platform, agent_id)
            else:
                with Path(source).open("rb") as file:
                    found = imports.read_export(file.read(imports.MAX_EXPORT_BYTES + 1))
            keys = found.definition(
                **{key: options[key] for key in ("partial", "provider", "model")}
            )
        except OSError as error:
            raise UsageError(f"Cannot read {source}: {error.strerror}") from error
        except PartialImportError as error:
            raise UsageError(f"{error} To test it without that, add --partial.") from error
        except UnknownModelError as error:
            raise UsageError(f"{error} Name one with --model, and --provider.") from error
        except InputError as error:
            raise UsageError(f"{source}: {error}") from error
        path = write_agent(folder, keys, found.prompt)
        tools = ", ".join(tool["name"] for tool in keys.get("tools", ()))
        self.stdout.write(f"Wrote {path}: {keys['model']}" + (f", with {tools}." if tools else "."))
        for note in found.notes(options["model"]):
            self.stdout.write(f"- {note}")
        self.stdout.write(f"Next: callqa register_agent {shlex.quote(str(path))} --baseline")
