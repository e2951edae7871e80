"""callqa's model as LiveKit's, so that keys, prices and errors are those of any other agent."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, llm

from scoring.llm import Message, Model, ModelError, Reply, Request, Tool, ToolResult, ToolUse
from scoring.scenarios.agents.model import CALL_CONNECTS, MAX_TOKENS
from scoring.scenarios.agents.prompt import filled_prompt
from scoring.scenarios.agents.stage import Stage


class Bridge(llm.LLM[Any]):
    def __init__(self, model: Model, stage: Stage) -> None:
        super().__init__()
        self._asked, self._stage = model, stage
        self._replies: dict[str, Reply] = {}
        """By the id of each tool call. A provider wants its own reply back, signatures and all."""
        self.last_words = ""
        self.failure: ModelError | None = None
        """LiveKit would log it and fall silent, which would count against the agent."""

    def chat(
        self, *, chat_ctx: llm.ChatContext, tools: list[llm.Tool] | None = None, **_: Any
    ) -> llm.LLMStream:
        options = DEFAULT_API_CONNECT_OPTIONS
        return _Stream(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=options)

    async def answer(self, chat: llm.ChatContext, tools: Sequence[llm.Tool]) -> llm.ChoiceDelta:
        told = (it for it in chat.messages() if it.role in ("system", "developer"))
        prompt = "\n\n".join(it.text_content or "" for it in told)
        system = [filled_prompt(replace(self._stage.context, prompt=prompt))]
        request = Request(self._messages(chat), system, None, list(_tools(tools)), MAX_TOKENS)
        try:
            reply = await asyncio.to_thread(self._asked.ask, request)
        except ModelError as error:
            self.failure = error
            return llm.ChoiceDelta()
        self._stage.usage.append(reply.usage)
        self.last_words, calls = reply.text.strip(), []
        for use in reply.tool_uses:
            # Some servers give every call one id, and LiveKit tells calls apart by it.
            call_id = f"{len(self._replies)}:{use.id}"
            self._replies[call_id] = reply
            arguments = json.dumps(use.arguments)
            calls.append(llm.FunctionToolCall(name=use.name, arguments=arguments, call_id=call_id))
        return llm.ChoiceDelta(role="assistant", content=reply.text, tool_calls=calls)

    def _messages(self, chat: llm.ChatContext) -> list[Message]:
        outputs = {it.call_id: it for it in chat.items if it.type == "function_call_output"}
        with_tools = {reply.text.strip() for reply in self._replies.values()}
        messages: list[Message] = []
        for item in chat.items:
            if item.type == "message" and (text := (item.text_content or "").strip()):
                if item.role == "user":
                    messages.append(Message(text))
                elif item.role == "assistant" and text not in with_tools:
                    messages.append(Message(text, "assistant"))
            elif item.type == "function_call" and (output := outputs.get(item.call_id)):
                use = ToolUse(item.call_id.partition(":")[2] or item.call_id, item.name, {})
                result = ToolResult(use.id, output.output, output.is_error)
                reply = self._replies.get(item.call_id) or Reply(
                    tool_uses=[use._replace(arguments=json.loads(item.arguments))]
                )
                if len(messages) > 1 and messages[-2] is reply:
                    messages[-1] = Message(results=[*messages[-1].results, result])
                else:
                    messages += [reply, Message(results=[result])]
        if not messages or messages[0].role == "assistant":
            messages.insert(0, Message(CALL_CONNECTS))
        return [*messages, Message("(Go on.)")] if messages[-1].role == "assistant" else messages


class _Stream(llm.LLMStream):
    async def _run(self) -> None:
        assert isinstance(self._llm, Bridge)
        delta = await self._llm.answer(self._chat_ctx, self._tools)
        self._event_ch.send_nowait(llm.ChatChunk(id="callqa", delta=delta))


def _tools(tools: Sequence[llm.Tool]) -> Iterator[Tool]:
    for tool in tools:
        if isinstance(tool, llm.RawFunctionTool):
            about = tool.info.raw_schema
        elif isinstance(tool, llm.FunctionTool):
            about = llm.utils.build_legacy_openai_schema(tool)["function"]
        else:
            continue
        yield Tool(about["name"], about.get("description") or "", about["parameters"])
