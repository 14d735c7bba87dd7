"""Rust."""

from agentlearnd.core.tools.given import operands, package_names
from agentlearnd.core.tools.rows import Ecosystem, Role, Tool, Use

TOOLS = (
    Tool(
        "cargo",
        valued="-p --package -F --features --version --path --git --manifest-path --target --bin",
        harmless="test|bench",
        includes={"build": "check", "clippy": "check", "run": "build check", "test": "build check"},
        uses=(
            Use("add|install", packages=package_names),
            Use("fetch", installs_declared=True),
            Use("yank", sends=True),
        ),
    ),
    Tool("rustc"),
    Tool("rustup", uses=(Use("component|target add", packages=operands),)),
    Tool("rustfmt", Role.FORMATTER),
)

ECOSYSTEM = Ecosystem(
    "rust", TOOLS, sources=".rs", manifests="Cargo.toml build.rs rust-toolchain*", variables="RUST CARGO_"
)
