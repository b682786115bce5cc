"""Start each agent host headless against the mock model, and express tool calls in its format."""

import json
import os
import shlex
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple

from tests.hosts.mock_model import MockModelServer
from tests.support import COMMAND

PACKAGES_DIRECTORY = Path(os.environ.get("HOSTS_DIRECTORY", "build/hosts")).resolve() / "node_modules"
API_KEY = "mock-key"


def iter_strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(item)


class Transcript(NamedTuple):
    """The text of each model request of one run, and the host's own output."""

    requests: list[str]
    output: str


class HostDriver:
    """One host in the scratch directory `home`. `trusted_directories` need no trust dialog."""

    name = executable = mcp_tool_prefix = ""

    def __init__(self, home, trusted_directories):
        self.home, self.trusted_directories = home, [str(path) for path in trusted_directories]
        (home / "bin").mkdir()
        (home / "bin/docurator").symlink_to(COMMAND)
        (home / "bin/node").symlink_to(shutil.which("node"))
        self.search_path = f"{home}/bin:/usr/bin:/bin"
        self.write_file(".profile", f"export PATH={shlex.quote(self.search_path)}\n")  # for login shells

    def write_file(self, path, content):
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    def run_session(self, directory, prompt, steps=(), resume=False):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "Use `make test-hosts`."
        (executable,) = PACKAGES_DIRECTORY.glob(self.executable)
        with MockModelServer(list(steps)) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,)).start()
            try:
                variables = {"HOME": str(self.home), "PATH": self.search_path, "PWD": str(directory)}
                result = subprocess.run(
                    [executable, *self.build_arguments(prompt, resume)],
                    cwd=directory,
                    env=variables | self.configure_model(server.url),
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    encoding="utf-8",
                    timeout=240,
                )
            finally:
                server.shutdown()
        assert result.returncode == 0 and len(server.requests) > len(steps), result.stdout
        return Transcript(["\n".join(iter_strings(body)) for body in server.requests], result.stdout)

    def make_mcp_step(self, tool, **arguments):
        return {"tool": self.mcp_tool_prefix + tool, "input": arguments}


class ClaudeDriver(HostDriver):
    name, executable, mcp_tool_prefix = (
        "claude",
        "@anthropic-ai/claude-code-linux-*/claude",
        "mcp__docurator__",
    )

    def configure_model(self, url):
        flags = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING")
        return dict.fromkeys((*flags, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"), "1") | {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": API_KEY,
        }

    def build_arguments(self, prompt, resume):
        return [
            "-p",
            prompt,
            *["--continue"] * resume,
            "--allowedTools",
            "Bash Read Edit Skill mcp__docurator",
        ]

    def make_shell_step(self, command):
        return {"tool": "Bash", "input": {"command": command}}

    def make_read_step(self, path):
        return {"tool": "Read", "input": {"file_path": str(path)}}

    def make_edit_step(self, path, old_line, new_line):
        arguments = {"file_path": str(path), "old_string": old_line, "new_string": new_line}
        return {"tool": "Edit", "input": arguments}

    def make_skill_step(self, path):
        return {"tool": "Skill", "input": {"skill": path.parent.name}}


class CodexDriver(HostDriver):
    name, executable = "codex", "@openai/codex/bin/codex.js"

    def configure_model(self, url):
        lines = [
            'model_provider = "mock"',
            "check_for_update_on_startup = false",
            "analytics.enabled = false",
            "feedback.enabled = false",
            "sandbox_workspace_write.exclude_slash_tmp = true",
            *(
                f"features.{name} = false"
                for name in ("plugins", "apps", "daemon_auto_start", "daemon_updates")
            ),
            "[model_providers.mock]",
            f'name = "mock"\nbase_url = "{url}/v1"\nenv_key = "MOCK_API_KEY"\nwire_api = "responses"',
            *(f'[projects."{path}"]\ntrust_level = "trusted"' for path in self.trusted_directories),
        ]
        self.write_file(".codex/config.toml", "\n".join(lines))
        return {"MOCK_API_KEY": API_KEY}

    def build_arguments(self, prompt, resume):
        return ["exec", "--dangerously-bypass-hook-trust", *["resume", "--last"] * resume, prompt]

    def make_script_step(self, tool, argument):
        script = f"text(await tools.{tool}({json.dumps(argument)}))"
        return {"tool": "exec", "namespace": "functions", "input": script}

    def make_shell_step(self, command):
        return self.make_script_step("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def make_read_step(self, path):
        return self.make_shell_step(f"cat {path}")

    def make_edit_step(self, path, old_line, new_line):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old_line}\n+{new_line}\n*** End Patch"
        return self.make_script_step("apply_patch", patch)

    def make_mcp_step(self, tool, **arguments):
        return self.make_script_step(f"mcp__docurator__{tool}", arguments)

    make_skill_step = make_read_step


class GeminiDriver(HostDriver):
    name, executable, mcp_tool_prefix = "gemini", ".bin/gemini", "mcp_docurator_"

    def configure_model(self, url):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.write_file(".gemini/settings.json", settings)
        self.write_file(
            ".gemini/trustedFolders.json", dict.fromkeys(self.trusted_directories, "TRUST_FOLDER")
        )
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": API_KEY, "GEMINI_TELEMETRY_ENABLED": "false"}

    def build_arguments(self, prompt, resume):
        return ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", *["-r", "latest"] * resume, "-p", prompt]

    def make_shell_step(self, command):
        return {"tool": "run_shell_command", "input": {"command": command}}

    def make_read_step(self, path):
        return {"tool": "read_file", "input": {"file_path": str(path)}}

    def make_edit_step(self, path, old_line, new_line):
        arguments = {"file_path": str(path), "old_string": old_line, "new_string": new_line}
        return {"tool": "replace", "input": arguments | {"instruction": "Replace the line."}}

    def make_skill_step(self, path):
        return {"tool": "activate_skill", "input": {"name": path.parent.name}}


class OpencodeDriver(HostDriver):
    name, executable, mcp_tool_prefix = "opencode", "opencode-linux-*64/bin/opencode", "docurator_"

    def configure_model(self, url):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": API_KEY},
            "models": {"model": {"limit": {"context": 1_000_000, "output": 8000}}},
        }
        settings = {"autoupdate": False, "share": "disabled", "model": "mock/model"}
        self.write_file(
            ".config/opencode/opencode.json",
            settings | {"enabled_providers": ["mock"], "provider": {"mock": provider}},
        )
        features = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {f"OPENCODE_DISABLE_{name}": "1" for name in features} | {"npm_config_offline": "true"}

    def build_arguments(self, prompt, resume):
        return ["run", *["--continue"] * resume, prompt]

    def make_shell_step(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run a command"}}

    def make_read_step(self, path):
        return {"tool": "read", "input": {"filePath": str(path)}}

    def make_edit_step(self, path, old_line, new_line):
        return {
            "tool": "edit",
            "input": {"filePath": str(path), "oldString": old_line, "newString": new_line},
        }

    def make_skill_step(self, path):
        return {"tool": "skill", "input": {"name": path.parent.name}}


class CopilotDriver(HostDriver):
    name, executable, mcp_tool_prefix = "copilot", "@github/copilot-linux-*/copilot", "docurator-"

    def configure_model(self, url):
        self.write_file(".copilot/config.json", {"trustedFolders": self.trusted_directories})
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": API_KEY,
            "COPILOT_MODEL": "mock",
        }

    def build_arguments(self, prompt, resume):
        return ["-p", prompt, "--allow-all-tools", *["--continue"] * resume]

    def make_shell_step(self, command):
        return {"tool": "bash", "input": {"command": command, "description": "Run a command"}}

    def make_read_step(self, path):
        return {"tool": "view", "input": {"path": str(path)}}

    def make_edit_step(self, path, old_line, new_line):
        return {"tool": "edit", "input": {"path": str(path), "old_str": old_line, "new_str": new_line}}

    def make_skill_step(self, path):
        return {"tool": "skill", "input": {"skill": path.parent.name}}


DRIVERS = {
    driver.name: driver for driver in (ClaudeDriver, CodexDriver, GeminiDriver, OpencodeDriver, CopilotDriver)
}
