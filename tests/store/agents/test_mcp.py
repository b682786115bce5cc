import json
import os
import subprocess

from mcp import Client, StdioServerParameters

from docurator.store.review import queue, usage_counts
from tests.store.agents.hosts import GLOSSARY
from tests.support import COMMAND, Repo


async def test_mcp_client_calls_every_tool_over_stdio(shop, tmp_path):
    shop.run_git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    worktree, unrelated_repo = Repo(tmp_path / "side"), Repo(tmp_path / "stranger").init_git()
    server = StdioServerParameters(command=COMMAND, args=["mcp"], cwd=shop.root, env=dict(os.environ))
    async with Client(server) as client:

        async def call_tool(tool, expect_error=False, **arguments):
            result = await client.call_tool(tool, arguments)
            assert (result.is_error, result.structured_content) == (expect_error, None), result.content
            return result.content[0].text

        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["brief", "search", "propose", "record", "used"]
        for tool in tools:
            annotations = tool.annotations
            assert annotations.read_only_hint or (
                annotations.destructive_hint,
                annotations.open_world_hint,
            ) == (False, False)
            assert "worktree" in tool.input_schema["properties"]

        assert "Not an order" in await call_tool("brief")
        shop.write_files({"docs/glossary.md": GLOSSARY.replace("an order", "a wish")})
        assert "Not a wish" in await call_tool("search", words="cart")
        assert "Not an order" in await call_tool("brief", task="cart", worktree=str(worktree.root / "docs"))

        term = {"kind": "term", "name": "Till", "text": "Where one pays.", "worktree": "side"}
        assert "Queued" in await call_tool("propose", **term, fields={"boundary": "No safe"}, said="the till")
        assert "no field colour" in await call_tool("propose", True, **term, fields={"colour": "red"})
        assert "yes or no" in await call_tool("propose", True, **term, fields={"deprecate": "false"})
        assert "OUTSIDE_PROJECT" in await call_tool("propose", True, kind="edit", name="../x.md", text="# X")
        assert "not a worktree" in await call_tool("brief", True, worktree=str(unrelated_repo.root))
        proposal = queue.list_pending_proposals(shop.open_project())[-1]
        assert (proposal.branch, proposal.origin, proposal.wording) == ("side", "mcp", "the till")

        await call_tool("record", kind="log", what="Drew the till", next="Paint it", worktree="side")
        assert "Drew the till" in worktree.open_project().list_items()[0].text
        assert shop.open_project().list_items() == []
        assert "NO_ACTIVE_INTENT" in await call_tool("record", True, kind="snap", what="Drew it")
        shop.run_command("intent", "create", "Open the shop")
        assert "snap-001" in await call_tool("record", kind="snap", what="Drew it", why="It was blank")
        await call_tool("used", names=["cart"])
        assert usage_counts.load_usage(shop.open_project(), "term")["cart"].unfolded_count == 1


def test_server_accepts_older_protocol_version_and_limits_schema_size(shop):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([COMMAND, "mcp"], cwd=shop.root, **pipes) as server:

        def send_request(method, **params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return json.loads(server.stdout.readline())["result"]

        client = {"name": "codex-mcp-client", "version": "1"}
        handshake = send_request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )
        assert handshake["protocolVersion"] == "2025-06-18"
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        assert len(json.dumps(send_request("tools/list")["tools"])) < 4000
        decision = {"kind": "decision", "name": "Prices are in cents", "text": "Floats drift."}
        assert not send_request("tools/call", name="propose", arguments=decision)["isError"]
    assert server.returncode == 0
    assert queue.list_pending_proposals(shop.open_project())[0].origin == "codex"
