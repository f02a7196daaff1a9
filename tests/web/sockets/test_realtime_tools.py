"""Function calls on `/v1/realtime`."""

from tests.support.line import SELL_ALE
from tests.support.realtime import SELL, realtime


async def test_a_function_call_waits_for_the_client_and_follows_tool_choice(server):
    async with realtime(server.url) as client:
        await client.update(tools=[SELL], output_modalities=["text"], instructions="Be a barman.")
        server.llm.answer = SELL_ALE
        await client.add("That ale will do.")
        (call,) = (await client.respond(tool_choice={"type": "function", "name": "sell"}))["output"]
        assert server.llm.schemas[-1]["properties"]["kind"]["enum"] == ["now"]
        output = {"type": "function_call_output", "call_id": call["call_id"], "output": "sold"}
        await client.send("conversation.item.create", item=output)
        server.llm.answer = {"reply": "Enjoy."}
        await client.respond(tool_choice="none", instructions="Be curt.")
        assert server.llm.prompts[-1][0].content.startswith("Be curt.")
        assert "(sell returned: sold)" in server.said()[-1].splitlines()
        server.llm.answer = "Not JSON."
        await client.send("response.create")
        failed = (await client.until("response.done"))["response"]
    assert (failed["status"], failed["output"]) == ("failed", [])
    assert failed["status_details"]["error"]["code"] == "bad_model_output"
    assert "Be a barman." in server.llm.readings[-1][0].content


async def test_calls_come_together_unless_the_client_forbids_it(server):
    async with realtime(server.url) as client:
        await client.update(tools=[SELL], output_modalities=["text"])
        server.llm.answer = {"label": 'now sell(item="ale") x2'}
        await client.add("Two ales.")
        one, other = (await client.respond())["output"]
        assert one["name"] == other["name"] == "sell" and one["call_id"] != other["call_id"]
        done = [e for e in client.events if e["type"] == "response.function_call_arguments.done"]
        assert [event["output_index"] for event in done] == [0, 1]
        server.llm.answer = SELL_ALE
        assert len((await client.respond(parallel_tool_calls=False))["output"]) == 1


async def test_a_tool_may_follow_a_result_and_the_reader_sees_the_instructions(server):
    def tool(name, /, **properties):
        parameters = {"type": "object", "properties": properties, "required": list(properties)}
        return {"type": "function", "name": name, "parameters": parameters}

    async def after(call, output, label):
        item = {"type": "function_call_output", "call_id": call["call_id"], "output": output}
        await client.send("conversation.item.create", item=item)
        server.llm.answer = {"label": label, "reply": "It is gone."}
        return (await client.respond())["output"]

    policy, text = "Find an account before you delete it.", {"type": "string"}
    tools = [tool("find_account", name=text), tool("delete_account", id=text)]
    async with realtime(server.url) as client:
        await client.update(tools=tools, output_modalities=["text"], instructions=policy)
        server.llm.answer = {"label": 'question delete_account(id="my")', "reply": "Ask me."}
        await client.add("How do I delete my account?")
        assert [each["type"] for each in (await client.respond())["output"]] == ["message"]
        server.llm.answer = {"label": 'question find_account(name="Ada")'}
        await client.add("Is there one for Ada? Then delete it.")
        (found,) = (await client.respond())["output"]
        (deleted,) = await after(found, '{"id": "k7"}', 'now delete_account(id="k7")')
        assert (deleted["name"], deleted["arguments"]) == ("delete_account", '{"id": "k7"}')
        (said,) = await after(deleted, "done", 'now delete_account(id="k7")')
    assert said["type"] == "message" and policy in server.llm.readings[-1][0].content
