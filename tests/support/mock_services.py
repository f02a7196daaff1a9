"""Stand-ins for OpenAI-compatible services. Each refuses what its documentation rules out."""

import json

from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

from tests.support.mock_http import MockServer


def refusal(message, status=400, **headers):
    return JSONResponse({"error": {"message": message}}, status, headers)


def example(schema):
    """The last branch is the null of an optional key, or a made-up action."""
    if "anyOf" in schema:
        return example(schema["anyOf"][-1])
    if schema.keys() & {"enum", "const"}:
        return schema.get("const") or schema["enum"][0]
    if "properties" in schema:
        return {name: example(schema["properties"][name]) for name in schema["required"]}
    if schema["type"] == "array":
        return [example(schema["items"])]
    return {"boolean": True, "null": None}.get(str(schema["type"]), "Hello.")


class Service(MockServer):
    base = "/v1"
    thinking_tokens = 0

    def __init__(self):
        self.requests, self.refusals = [], []
        super().__init__()

    def routes(self):
        return [
            Route(f"{self.base}/models", self.models),
            Route(f"{self.base}/chat/completions", self.chat, methods=["POST"]),
        ]

    async def models(self, request):
        return JSONResponse({"data": []})

    def problem(self, asked):
        return None

    def text(self, asked):
        return json.dumps(example(asked["response_format"]["json_schema"]["schema"]))

    def choice(self, text):
        return {"delta": {"content": text}, "finish_reason": "stop"}

    async def chat(self, request):
        self.requests.append(asked := await request.json())
        if self.refusals:
            return self.refusals.pop(0)
        if problem := self.problem(asked):
            return refusal(problem)
        limit = asked.get("max_completion_tokens") or asked["max_tokens"]
        thinks = self.thinking_tokens * (asked.get("reasoning_effort") != "none")
        choice = self.choice(self.text(asked))
        if not asked["stream"]:
            return JSONResponse({"choices": [{"message": choice.pop("delta"), **choice}]})
        if thinks > limit:
            choice = {"delta": {"content": "", "reasoning": "Hm"}, "finish_reason": "length"}
        events = [f"data: {json.dumps({'choices': [choice]})}\n\n", "data: [DONE]\n\n"]
        return StreamingResponse(iter(events), media_type="text/event-stream")


class OpenAi(Service):
    def problem(self, asked):
        if "reasoning_effort" in asked and not self.thinking_tokens:
            return "Unrecognized request argument supplied: reasoning_effort"
        named = asked["response_format"]["json_schema"]
        if named["schema"].get("type") != "object":
            return "Invalid schema for response_format 'answer': its type must be 'object'."
        if named.get("strict") and not self.is_strict(named["schema"]):
            return "Invalid schema for response_format 'answer': In context=(), it is not strict."
        return None

    def is_strict(self, schema):
        properties = schema.get("properties", {})
        children = [*properties.values(), *schema.get("anyOf", ())]
        children += [schema["items"]] if "items" in schema else []
        is_closed = schema.get("additionalProperties") is False
        firsts = [k for each in schema.get("anyOf", ()) for k in [*each.get("properties", ())][:1]]
        return (
            len(set(firsts)) == len(firsts)
            and bool(schema.keys() & {"type", "anyOf"})
            and not schema.keys() & {"oneOf", "allOf", "not", "default"}
            and (schema.get("type") != "object" or is_closed)
            and set(schema.get("required", ())) == set(properties)
            and all(map(self.is_strict, children))
        )


class OpenAiReasoning(OpenAi):
    thinking_tokens = 1000

    def problem(self, asked):
        if "max_tokens" in asked:
            return "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        if asked.get("temperature", 1) != 1:
            return "Unsupported value: 'temperature' does not support 0 with this model."
        if asked.get("reasoning_effort") in ("none", "minimal"):
            return "Unsupported value: 'reasoning_effort' does not support that with this model."
        return super().problem(asked)


class Gemini(Service):
    base = "/v1beta/openai"
    thinking_tokens = 1000

    def problem(self, asked):
        if asked.get("reasoning_effort") == "none":
            return "Budget 0 is invalid. This model only works in thinking mode."
        return None


class Anthropic(Service):
    """It lists models only for its own kind of key, and ignores `response_format`."""

    async def models(self, request):
        return refusal("Invalid bearer token", 401)

    def text(self, asked):
        _, _, wanted = asked["messages"][-1]["content"].partition("JSON of this schema: ")
        return f"```json\n{json.dumps(example(json.loads(wanted[:-1])))}\n```" if wanted else "Hi!"


class Mistral(Service):
    def choice(self, text):
        thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]}
        return super().choice([thought, {"type": "text", "text": text}])


class Together(Service):
    def choice(self, text):
        return super().choice(text) | {"finish_reason": "eos"}


class Groq(OpenAi):
    def problem(self, asked):
        if asked["stream"] and "response_format" in asked:
            return "response_format `json_schema` cannot be used with streaming"
        return "`logprobs` is not supported" if "logprobs" in asked else super().problem(asked)


class Ollama(Service):
    """It never refuses a prompt that is too long."""

    thinking_tokens = 1000

    def routes(self):
        loaded = JSONResponse({"models": [{"name": "any:latest", "context_length": 4096}]})
        return [*super().routes(), Route("/api/ps", loaded)]
