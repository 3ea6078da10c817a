"""The installed compilers work under confinement, which is the same for a build and a command."""

import json
import shutil
import subprocess

import pytest

from tests.classroom import hand_in
from tests.isolation.kit import isolated, printed
from tests.platforms import posix_only

READY = json.dumps('{"type":"ready","protocol":1}')
WAIT = json.dumps('{"type":"wait"}')
C = f"""#include <stdio.h>
int main(void) {{
    char line[4096];
    for (int n = 0; fgets(line, sizeof line, stdin); n++)
        puts(n ? {WAIT} : {READY}), fflush(stdout);
}}"""
RUST = f"""fn main() {{
    for (n, _) in std::io::stdin().lines().enumerate() {{
        println!("{{}}", if n > 0 {{ {WAIT} }} else {{ {READY} }});
    }}
}}"""
JAVA = f"""class Bot {{ public static void main(String[] a) {{
    var in = new java.util.Scanner(System.in);
    for (int n = 0; in.hasNextLine(); in.nextLine()) System.out.println(n++ > 0 ? {WAIT} : {READY});
}} }}"""
CARGO = {
    "src/main.rs": RUST,
    "Cargo.toml": '[package]\nname="bot"\nversion="0.1.0"\nedition="2021"',
}
LANGUAGES = {
    "gcc": ({"bot.c": C}, "gcc -o bot bot.c", "./bot"),
    "g++": ({"bot.cpp": f"#include <cstdlib>\n{C}"}, "g++ -o bot bot.cpp", "./bot"),
    "rustc": ({"bot.rs": RUST}, "rustc bot.rs", "./bot"),
    "cargo": (CARGO, "cargo build --offline -q", "cargo run --offline"),
    "javac": ({"Bot.java": JAVA}, "javac -d out *.java", "java -Xmx64m -cp out Bot"),
}


@posix_only
@pytest.mark.parametrize(
    ("compiler", "where"), [*((name, "build") for name in LANGUAGES), ("gcc", "command")]
)
def test_an_entry_is_compiled_and_plays(compiler, where, tmp_path):
    version = [compiler, "--version"]  # rustup and macOS have stubs for what is not installed
    if not shutil.which(compiler) or subprocess.run(version, capture_output=True).returncode:
        pytest.skip(f"{compiler} is not installed")
    files, build, command = LANGUAGES[compiler]
    manifest = f'build = "{build}"\ncommand = "{command}"'
    if where == "command":
        manifest = f'command = ["sh", "-c", "{build} && exec {command}"]'
    with isolated(setup_time=60) as referee:
        result = referee.play([hand_in(tmp_path / "ada", files | {"player.toml": manifest})])
    assert result.faults == {}
    assert "Compiling" not in printed(result)  # cargo finds its earlier work


@posix_only
def test_rustup_finds_a_toolchain_that_is_a_link(tmp_path, monkeypatch):
    if not shutil.which("rustup"):
        pytest.skip("rustup is not installed")
    installed = hand_in(tmp_path / "rust", {"bin/rustc": "#!/bin/sh\necho linked; exit 1"})
    (installed / "bin/rustc").chmod(0o755)
    settings = 'version = "12"\ndefault_toolchain = "mine"'
    rustup = hand_in(tmp_path / "rustup", {"settings.toml": settings})
    (rustup / "toolchains").mkdir()
    (rustup / "toolchains/mine").symlink_to(installed)
    monkeypatch.setenv("RUSTUP_HOME", str(rustup))
    monkeypatch.delenv("RUSTUP_TOOLCHAIN", raising=False)
    ada = hand_in(tmp_path / "ada", {"player.toml": 'command = "rustup run mine rustc"'})
    with isolated() as referee:
        assert printed(referee.play([ada])) == "linked\n"
