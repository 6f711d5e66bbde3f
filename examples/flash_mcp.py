#!/usr/bin/env python3
"""A small MCP client for Flash that needs only Python's standard library.

It prints the server's JSON as it came. It does not sign in or approve anything.
The server is FLASH_BASE_URL and the token FLASH_ACCESS_TOKEN, unless --stdio is given.

Exit codes: 0 success, 2 wrong usage, 3 HTTP or transport failure,
4 JSON-RPC error, 5 tool error. Zero does not mean that a result is complete: read it.
"""

from __future__ import annotations

import argparse
import base64
import json
import os
import re
import shlex
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MODERN = "2026-07-28"
LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26"]
CLIENT = {"name": "flash-example-client", "version": "1.0.0"}
META = "io.modelcontextprotocol/"
PATHS = {"ontology": "/mcp", "business": "/mcp/business"}
USAGE, TRANSPORT, RPC, TOOL = 2, 3, 4, 5


class Failure(Exception):
    def __init__(self, exit_code: int, message: str) -> None:
        super().__init__(message)
        self.exit_code = exit_code


def build_request(protocol: str, method: str, params: Json) -> Json:
    if protocol == MODERN:
        meta = {
            META + "protocolVersion": protocol,
            META + "clientInfo": CLIENT,
            META + "clientCapabilities": {},
        }
        params = {**params, "_meta": meta}
    message: Json = {"jsonrpc": "2.0", "method": method, "params": params}
    if not method.startswith("notifications/"):
        message["id"] = method  # one request of each kind is in flight at most
    return message


def build_headers(protocol: str, message: Json) -> dict[str, str]:
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": protocol,
    }
    if protocol == MODERN:
        headers["Mcp-Method"] = message["method"]
        name = message["params"].get("name") or message["params"].get("uri")
        if name and re.fullmatch(r"[!-~]+", name):
            headers["Mcp-Name"] = name
        elif name:
            encoded = base64.b64encode(name.encode()).decode()
            headers["Mcp-Name"] = f"=?base64?{encoded}?="
    return headers


class Http:
    def __init__(self, endpoint: str) -> None:
        base = os.environ.get("FLASH_BASE_URL", "").rstrip("/")
        self.token = os.environ.get("FLASH_ACCESS_TOKEN", "").strip()
        if not base.startswith(("http://", "https://")) or not self.token:
            raise Failure(USAGE, "Set FLASH_BASE_URL and FLASH_ACCESS_TOKEN.")
        self.url = base + PATHS[endpoint]

    def exchange(self, protocol: str, message: Json) -> bytes:
        body = json.dumps(message).encode()
        request = urllib.request.Request(
            self.url, body, build_headers(protocol, message)
        )
        # Unredirected, so that the token never follows a redirect to another host.
        request.add_unredirected_header("Authorization", "Bearer " + self.token)
        try:
            with urllib.request.urlopen(request, timeout=150) as response:
                return bytes(response.read())
        except urllib.error.HTTPError as error:
            detail = error.read().decode(errors="replace")
            raise Failure(TRANSPORT, f"HTTP {error.code}: {detail}") from error
        except OSError as error:
            raise Failure(TRANSPORT, f"Cannot reach {self.url}: {error}") from error


class Stdio:
    def __init__(self, command: str) -> None:
        try:
            self.server = subprocess.Popen(
                shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        except OSError as error:
            raise Failure(TRANSPORT, f"Cannot start the server: {error}") from error

    def exchange(self, protocol: str, message: Json) -> bytes:
        assert self.server.stdin and self.server.stdout
        self.server.stdin.write(json.dumps(message).encode() + b"\n")
        self.server.stdin.flush()
        return self.server.stdout.readline() if "id" in message else b""


def send(transport: Http | Stdio, protocol: str, method: str, params: Json) -> Json:
    message = build_request(protocol, method, params)
    try:
        answer = transport.exchange(protocol, message)
        return dict(json.loads(answer)) if "id" in message else {}
    except (OSError, ValueError) as error:
        raise Failure(TRANSPORT, f"The server sent no JSON-RPC: {error}") from error


def read_arguments(options: argparse.Namespace) -> Json:
    try:
        text = options.arguments
        if options.arguments_file:
            text = Path(options.arguments_file).read_text(encoding="utf-8-sig")
        arguments = json.loads(text)
    except (OSError, ValueError) as error:
        raise Failure(USAGE, f"Cannot read the arguments: {error}") from error
    if not isinstance(arguments, dict):
        raise Failure(USAGE, "The arguments must be a JSON object.")
    placeholder = re.search(r"<[A-Z][A-Z0-9_]+>", text)
    if placeholder:
        raise Failure(USAGE, f"Replace {placeholder.group()} with a real value first.")
    return arguments


def choose_request(options: argparse.Namespace) -> tuple[str, Json]:
    if (options.command in ("call", "read-resource")) != bool(options.target):
        raise Failure(USAGE, "call takes a tool's name, and read-resource a URI.")
    if options.command == "call":
        arguments = read_arguments(options)
        return "tools/call", {"name": options.target, "arguments": arguments}
    if options.command == "read-resource":
        return "resources/read", {"uri": options.target}
    if options.command == "discover":
        return "server/discover", {}
    return options.command + "/list", {}


def run(options: argparse.Namespace) -> Json:
    method, params = choose_request(options)
    transport = Stdio(options.stdio) if options.stdio else Http(options.endpoint)
    protocol = options.protocol
    if protocol != MODERN:
        hello = {"protocolVersion": protocol, "capabilities": {}, "clientInfo": CLIENT}
        greeting = send(transport, protocol, "initialize", hello)
        if "error" in greeting or method == "server/discover":
            return greeting
        protocol = greeting["result"]["protocolVersion"]
        send(transport, protocol, "notifications/initialized", {})
    return send(transport, protocol, method, params)


def self_test() -> Json:
    modern = build_request(MODERN, "tools/call", {"name": "dfc_ontologies"})
    headers = build_headers(MODERN, modern)
    meta = modern["params"]["_meta"]
    legacy = build_request(LEGACY[0], "tools/list", {})
    checks = {
        "version": headers["MCP-Protocol-Version"] == meta[META + "protocolVersion"],
        "method": headers["Mcp-Method"] == modern["method"],
        "name": headers["Mcp-Name"] == modern["params"]["name"],
        "capabilities": META + "clientCapabilities" in meta,
        "legacy": "_meta" not in legacy["params"],
    }
    return {"result": {"isError": not all(checks.values()), "checks": checks}}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = ["discover", "tools", "call", "resources", "read-resource"]
    parser.add_argument("command", nargs="?", choices=commands)
    parser.add_argument("target", nargs="?", help="a tool's name or a resource's URI")
    given = parser.add_mutually_exclusive_group()
    given.add_argument("--arguments", default="{}", help="a JSON object")
    given.add_argument("--arguments-file", help="a file that holds one")
    parser.add_argument("--protocol", choices=[MODERN, *LEGACY], default=MODERN)
    parser.add_argument("--endpoint", choices=list(PATHS), default="ontology")
    parser.add_argument("--stdio", metavar="COMMAND", help="such as 'flash stdio'")
    parser.add_argument("--self-test", action="store_true", help="needs no server")
    options = parser.parse_intermixed_args()
    if not options.command and not options.self_test:
        parser.error("name a command")
    try:
        response = self_test() if options.self_test else run(options)
    except Failure as failure:
        print(failure, file=sys.stderr)
        return failure.exit_code
    text = json.dumps(response, ensure_ascii=False, indent=2)
    sys.stdout.buffer.write(text.encode() + b"\n")
    if "error" in response:
        return RPC
    return TOOL if response["result"].get("isError") else 0


if __name__ == "__main__":
    sys.exit(main())
