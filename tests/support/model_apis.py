"""What the scripted model can do, and how each API spells it."""

import json
from dataclasses import dataclass


@dataclass
class Say:
    text: str


@dataclass
class Shell:
    command: str


@dataclass
class Edit:
    """Replace one whole line of the file at an absolute path."""

    path: object
    old: str
    new: str


@dataclass
class Tool:
    """Any other tool, by the CLI's own name. For Codex, `arguments` may be the JavaScript of an `exec` call."""

    name: str
    arguments: dict | str


def anthropic(action, number, tokens):
    match action:
        case Shell(command):
            action = Tool("Bash", {"command": command, "description": "Run"})
        case Edit(path, old, new):
            action = Tool("Edit", {"file_path": str(path), "old_string": old, "new_string": new})
    if isinstance(action, Say):
        block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": action.text}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": action.name, "input": {}}
        delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(action.arguments)}, "tool_use"
    usage = {"input_tokens": tokens, "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(action, number, tokens):
    match action:
        case Shell(command):
            # By default Codex soon leaves a command running and asks for the next step, which a slow test would meet.
            wait, call = {"yield_time_ms": 90_000}, {"cmd": command, "yield_time_ms": 30_000}
            script = f"text((await tools.exec_command({json.dumps(call)})).output)"
            action = Tool("exec", f"// @exec: {json.dumps(wait)}\n{script}")
        case Edit(path, old, new):
            patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n"
            action = Tool("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
    match action:
        case Say(text):
            content = [{"type": "output_text", "text": text}]
            item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
        case Tool(name, str(script)):
            item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": name, "input": script}
        case Tool(name, values):
            item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(values)}
    usage = {
        "input_tokens": tokens,
        "output_tokens": 10,
        "total_tokens": tokens + 10,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def chat_completions(action, number, tokens):
    match action:
        case Shell(command):
            action = Tool("bash", {"command": command, "description": "Run"})
        case Edit(path, old, new):
            action = Tool("edit", {"filePath": str(path), "oldString": old, "newString": new})
    if isinstance(action, Say):
        delta, finish = {"content": action.text}, "stop"
    else:
        function = {"name": action.name, "arguments": json.dumps(action.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    usage = {"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10}
    return [
        {"id": f"chat_{number}", "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {"id": f"chat_{number}", "choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
        "[DONE]",
    ]


def copilot(action, number, tokens):
    if isinstance(action, Edit):
        action = Tool("edit", {"path": str(action.path), "old_str": action.old, "new_str": action.new})
    return chat_completions(action, number, tokens)


def pi(action, number, tokens):
    match action:
        case Shell(command):
            action = Tool("bash", {"command": command})
        case Edit(path, old, new):
            action = Tool("edit", {"path": str(path), "edits": [{"oldText": old, "newText": new}]})
    return chat_completions(action, number, tokens)


def generate_content(action, number, tokens):
    match action:
        case Shell(command):
            action = Tool("run_shell_command", {"command": command, "description": "Run"})
        case Edit(path, old, new):
            action = Tool(
                "replace", {"file_path": str(path), "old_string": old, "new_string": new, "instruction": "Fix"}
            )
    if isinstance(action, Say):
        part = {"text": action.text}
    else:
        part = {"functionCall": {"name": action.name, "args": action.arguments}}
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


APIS = {
    "claude-code": anthropic,
    "codex": responses,
    "opencode": chat_completions,
    "gemini": generate_content,
    "copilot": copilot,
    "pi": pi,
}
