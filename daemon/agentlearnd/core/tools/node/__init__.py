"""JavaScript's runtimes, package managers, checkers and frameworks."""

from collections.abc import Sequence

from agentlearnd.core.tools.effect import Effect
from agentlearnd.core.tools.given import operands, package_names, path
from agentlearnd.core.tools.rows import Ecosystem, Environment, Harm, Launcher, Purpose, Role, Tool, Use

_MANIFEST = path("package.json")
_MODULES = path("node_modules")
_ELSEWHERE = "-g|--global|--prefix|-C|--dir|--cwd|--package-lock-only|--lockfile-only"
_SYNONYMS = {"i": "install", "add": "install", "ci": "install", "t": "test"}


def _script_or_subcommand(targets: Sequence[str]) -> Sequence[str]:
    if targets and targets[0] in ("run", "run-script"):
        targets = targets[1:]
    name, *rest = targets or ["install"]
    return (_SYNONYMS.get(name, name), *rest)


def _updates_snapshots(words: Sequence[str]) -> Effect | None:
    return Effect.SETUP if "-u" in words else None


TOOLS = (
    Tool("node", Role.INTERPRETER, spellings="nodejs", valued="-r --require --import --loader"),
    Tool("tsx ts-node", Role.INTERPRETER),
    Tool("npx", Role.FINDS_PROGRAMS, launchers=(Launcher(valued="-p --package"),)),
    Tool("bunx", launchers=(Launcher(),)),
    Tool("npm pnpm yarn", launchers=(Launcher("exec"),)),
    Tool("pnpm", launchers=(Launcher("dlx"),)),
    Tool("npm", flags="-D -g", variants="ci"),
    Tool(
        "npm pnpm yarn bun",
        Role.TASK_RUNNER,
        valued="--prefix -C --dir --cwd --filter -F --workspace --registry --omit --include --tag",
        plain_targets=_script_or_subcommand,
        same_as="npm",
        echo=r"[>$] (?!@?[^\s@]+@\S* )(?P<command>.+)",
        task_files={"package.json": "scripts"},
        harmless="(store )?prune|config delete",
        uses=(
            Use("install|i|ci $", installs_declared=True),
            Use("install|i|ci $", unless=_ELSEWHERE, needs=_MANIFEST),
            Use("install|i|ci|add", unless=_ELSEWHERE, creates=_MODULES),
            Use("install|i|add", packages=package_names),
            Use("run|run-script|test|start", unless=_ELSEWHERE, needs=_MANIFEST),
            Use("start|dev|serve", starts_service=True),
            Use("run start|dev|serve", starts_service=True),
            Use("run release|ship", sends=True),
            Use("unpublish|deprecate", sends=True, destroys=Harm.DEPLOYED),
            Use("dist-tag|owner|access add|rm|set|grant|revoke", sends=True),
        ),
    ),
    Tool(
        "yarn",
        subcommands={"": Effect.INSTALL},
        uses=(Use("$", unless="-.*", creates=_MODULES, needs=_MANIFEST, installs_declared=True),),
    ),
    Tool("nvm", Role.SHELL_CHANGER | Role.VERSION_MANAGER),
    Tool("tsc webpack"),
    Tool("vite next", uses=(Use("dev|start|preview", starts_service=True),)),
    Tool("jest vitest mocha ava playwright cypress eslint stylelint biome oxlint", Role.CHECKER),
    Tool("jest vitest", effect=_updates_snapshots),
    Tool("nodemon ts-node-dev", Role.WATCHER),
    Tool("prettier", Role.FORMATTER),
    Tool("jest vitest mocha ava", purposes=Purpose.TESTS),
    Tool("eslint biome oxlint", purposes=Purpose.LINTS),
    Tool("prettier biome", purposes=Purpose.FORMATS),
    Tool("pm2", uses=(Use("start|restart", starts_service=True), Use("kill|delete", destroys=Harm.PROCESSES))),
    Tool("rimraf del-cli", uses=(Use(removes=operands, destroys=Harm.FILES),)),
    Tool("kill-port fkill", Role.ENDS_PROCESSES),
    Tool(
        "prisma", uses=(Use("db execute", destroys=Harm.DATA), Use("db pull", overwrites=path("prisma/schema.prisma")))
    ),
    Tool("drizzle-kit", uses=(Use("push.*", having="--force", destroys=Harm.DATA),)),
    Tool("typeorm", uses=(Use("... schema:sync", destroys=Harm.DATA),)),
    Tool("semantic-release np release-it gh-pages", uses=(Use(sends=True),)),
)

ECOSYSTEM = Ecosystem(
    "node",
    TOOLS,
    sources=".js .jsx .mjs .cjs .ts .tsx .mts .vue .svelte",
    manifests="package.json tsconfig*.json *.config.*js *.config.*ts .eslintrc* .babelrc .npmrc .nvmrc",
    variables="NODE_ NPM_ npm_",
    environment=Environment(folders="node_modules", marker=".bin", programs=".bin", elsewhere="-g --global global"),
)
