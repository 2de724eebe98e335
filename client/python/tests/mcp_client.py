"""Uses `genesisguard mcp` through the official Python MCP client. client/scenarios runs this with a real guard."""

import asyncio
import os
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client

FLAGS = ["--socket", os.environ["GENESISGUARD_SOCKET"], "--identity", os.environ["GENESISGUARD_IDENTITY"]]
SERVER = StdioServerParameters(command="genesisguard", args=["mcp", *FLAGS], cwd="/")


async def eventually(done):
    for _ in range(3000):
        if done():
            return
        await asyncio.sleep(0.02)
    raise TimeoutError


async def use(session):
    async def call(tool, **arguments):
        return (await session.call_tool(tool, arguments)).structured_content

    tools = {tool.name: tool for tool in (await session.list_tools()).tools}
    assert tools.keys() == {"run_command", "explain_command", "list_rules", "wait_for_hold"}
    assert tools["run_command"].input_schema["properties"]["argv"]["type"] == "array"
    assert "\nmkdir\n" in (await session.call_tool("list_rules", {})).content[0].text

    ran = await call("run_command", argv=["sh", "-c", "mkdir build; cat"], input="héllo")
    assert (ran["exit_code"], ran["stdout"], ran["directory"]) == (0, "héllo", str(Path.cwd()))
    refused = await session.call_tool("run_command", {"argv": ["ls", "/"]})
    assert refused.is_error and "outside the workspace" in refused.content[0].text

    remove = ["rm", "-r", "build"]
    assert (await call("explain_command", argv=remove))["verdict"] == "hold"
    hold = (await call("run_command", argv=remove))["hold_id"]
    waiting = asyncio.create_task(call("wait_for_hold", hold_id=hold))
    await (await asyncio.create_subprocess_exec("genesisguard", "holds", "approve", hold)).wait()
    assert (await waiting)["state"] == "approved"
    assert (await call("run_command", argv=remove))["exit_code"] == 0

    running = asyncio.create_task(call("run_command", argv=["sh", "-c", "printf $$ >new; mv new pid; exec sleep 600"]))
    await eventually(Path("pid").exists)
    process = Path("/proc", await asyncio.to_thread(Path("pid").read_text))
    await eventually(process.exists)
    running.cancel()
    await eventually(lambda: not process.exists())


async def main():
    async with stdio_client(SERVER) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await use(session)


asyncio.run(main())
