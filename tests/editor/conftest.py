"""Gives each test a running server. $SYMCHECK names the binary."""

import os
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_lsp
from editor import Editor
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

BUILT = Path(__file__).resolve().parents[2] / "target/release/symcheck"
SERVER = [str(Path(os.environ.get("SYMCHECK", BUILT)).resolve()), "lsp"]


# The server has to ignore what its own environment allows.
@pytest_lsp.fixture(  # type: ignore[untyped-decorator]
    config=ClientServerConfig(SERVER, server_env={**os.environ, "SYMCHECK_ALLOW": "write,exec"})
)
async def client(lsp_client: LanguageClient, tmp_path: Path) -> AsyncIterator[None]:
    await lsp_client.initialize_session(
        types.InitializeParams(
            capabilities=pytest_lsp.client_capabilities("visual-studio-code"),
            root_uri=tmp_path.as_uri(),
        )
    )
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client: LanguageClient, tmp_path: Path) -> Editor:
    return Editor(client, tmp_path, SERVER[0])
