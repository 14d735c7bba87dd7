"""Go."""

from agentlearnd.core.tools.effect import Effect
from agentlearnd.core.tools.given import package_names, path
from agentlearnd.core.tools.rows import Ecosystem, Purpose, Role, Tool, Use

TOOLS = (
    Tool(
        "go",
        valued="-o -C -tags -ldflags -run -count",
        includes={"run": "build", "install": "build", "vet": "build", "test": "build"},
        cosmetic="-[xsvq]+|-count=1",
        subcommands={"get": Effect.INSTALL, "env -w": Effect.SETUP, "env -u": Effect.SETUP},
        harmless="test",
        uses=(
            Use("get|install", packages=package_names),
            Use("mod download|tidy|vendor", needs=path("go.mod"), installs_declared=True),
            Use("mod vendor", creates=path("vendor")),
            Use("mod init", creates=path("go.mod")),
        ),
    ),
    Tool("air", Role.WATCHER),
    Tool("gofmt goimports", Role.FORMATTER),
    Tool("golangci-lint staticcheck", Role.CHECKER),
    Tool("golangci-lint staticcheck golint", purposes=Purpose.LINTS),
    Tool("gofmt goimports gofumpt", purposes=Purpose.FORMATS),
    Tool("goreleaser", uses=(Use("$", unless="--snapshot", sends=True),)),
)

ECOSYSTEM = Ecosystem("go", TOOLS, sources=".go", manifests="go.mod go.work modules.txt", variables="GO CGO_")
