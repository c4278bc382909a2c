"""One real server on the example documents, with a second organization beside the first."""

import json
import socket
from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.command import Command
from tests.files import EXAMPLES, pdf, write

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="package")
def pincite(tmp_path_factory, models):
    folder = tmp_path_factory.mktemp("doors")
    command = Command(folder / "data")
    command("org", "create", "globex")
    command("org", "create", "empty")
    files = {
        "recipes.txt": "Lentils cook in 25 minutes.",
        "cut.pdf": pdf("Words.")[:300],
        f"{MARKUP}.txt": f"The password hint is {MARKUP} today.",
    }
    command.run("add", *write(folder / "globex", files), "--org", "globex")
    return command


@pytest.fixture(scope="package")
def server(pincite):
    with pincite.serve(EXAMPLES) as running:
        yield running


@pytest.fixture(scope="package")
def stranger(pincite):
    return pincite("token", "create", "--all-scopes", "--org", "globex")


@pytest.fixture(scope="package")
def full_token(pincite):
    return pincite("token", "create", "--all-scopes")


@pytest.fixture(scope="package")
def key_pair(pincite):
    return json.loads(pincite("key", "create"))


@pytest.fixture(scope="package")
def jwt(pincite, key_pair, tmp_path_factory):
    (file,) = write(tmp_path_factory.mktemp("key"), {"key.json": json.dumps(key_pair)})
    return pincite("key", "sign", file, "--user", "ada")


@pytest.fixture
def http(server):
    with httpx2.Client(base_url=server.url, timeout=60) as client:
        yield client


@pytest.fixture
def rest(server, full_token):
    headers = {"X-Access-Token": full_token}
    with httpx2.Client(base_url=f"{server.url}/v1", headers=headers, timeout=60) as client:
        yield client


@asynccontextmanager
async def over_http(url, token, **options):
    headers = {"Authorization": f"Bearer {token}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=60) as transport,
        Client(streamable_http_client(f"{url}/mcp", http_client=transport), **options) as client,
    ):
        yield client


def over_stdio(command, *arguments, **options):
    program, *rest = [*command.program, "serve", "--stdio", *map(str, arguments)]
    return Client(StdioServerParameters(command=program, args=rest, env=command.env), **options)


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert [json.loads(block.text) for block in result.content] == [result.structured_content]
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    assert result.structured_content is None
    return json.loads(result.content[0].text)


@pytest.fixture
def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
