import json

import pytest

from agentlearnd.core.errors import UserError
from agentlearnd.core.history.analysis import Advice, advice_in
from agentlearnd.core.history.replies import answer_in, wrapped_text, wrapper_in
from agentlearnd.core.redaction import Redactor

ANSWER = '{"hints": ["Read less."], "limits": {"max_context": 9000}}'
DRAFT = '{"hints": ["A draft."]}'


def advice(printed):
    wrapper = wrapper_in(printed)
    return advice_in(answer_in(wrapped_text(wrapper) if wrapper else printed), Redactor())


def messages(text):
    thinking = {"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": DRAFT}]}}
    return [{"type": "system"}, thinking, {"type": "result", "result": text}]


@pytest.mark.parametrize(
    "wrap",
    [
        str,
        lambda text: json.dumps({"result": text}),
        lambda text: json.dumps({"response": text}, indent=2),
        lambda text: json.dumps(messages(text)),
        lambda text: "\n".join(map(json.dumps, messages(text))),
    ],
)
@pytest.mark.parametrize(
    "text",
    [
        f"```json {ANSWER}```",
        f'Use {{braces}} and {{"this}}:\r\n```\r\n{ANSWER}\r\n```\r\nOr {{"other": 1}}',
        f"<think>{DRAFT}</think>{ANSWER}",
        f"{ANSWER}<Thinking>{DRAFT}</Thinking>",
        f"Thinking...\n{DRAFT}\n...done thinking.\n{ANSWER}",
        '{"Hints": [{"kind": "read", "hint": "Read less.", "limits": {"max_context": "9000"}}]}',
        '{"hints": [{"what_to_do": "Read less.", "max_context": 9000.0}]}',
        '{"hints": [{"text": "Read less.", "limits": {"max_context": 1}}], "limits": {"max_context": 9000}}',
    ],
)
def test_the_answer_is_found_in_any_dress(wrap, text):
    assert advice(wrap(text)) == Advice(["Read less."], {"max_context": 9000})


@pytest.mark.parametrize(
    "printed", [f"<think>{DRAFT}", f"{DRAFT}</think>I cannot say.", '{"hints": [7]}', '{"a":' * 50_000], ids=range(4)
)
def test_what_is_no_answer_is_an_error(printed):
    with pytest.raises(UserError):
        advice(printed)


def test_a_hint_may_speak_of_a_tag():
    assert advice('{"hints": ["Drop </think> blocks."]}').hints == ["Drop </think> blocks."]
