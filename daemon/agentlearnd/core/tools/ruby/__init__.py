"""Ruby and Rails."""

from agentlearnd.core.tools.effect import Effect
from agentlearnd.core.tools.general import ANY_TASK
from agentlearnd.core.tools.given import package_names, path
from agentlearnd.core.tools.rows import Ecosystem, Harm, Launcher, Role, Tool, Use
from agentlearnd.core.tools.shell import judges

TOOLS = (
    Tool("ruby", Role.INTERPRETER | Role.VERSIONED, valued="-I -r -E", effect=judges.edits_in_place),
    Tool("gem", valued="-v --version", uses=(Use("install", packages=package_names), Use("push|yank", sends=True))),
    Tool(
        "bundle",
        Role.PROJECT_SCRIPT,
        launchers=(Launcher("exec"),),
        subcommands={"": Effect.INSTALL},
        valued="-j --jobs --path --group -v --version",
        uses=(
            Use("install", needs=path("Gemfile"), installs_declared=True),
            Use("$", needs=path("Gemfile"), installs_declared=True),
            Use("add", packages=package_names),
        ),
    ),
    Tool("rake", Role.TASK_RUNNER | Role.ONLY_TASKS, rehearses="-[PTDWn]|-AT|--(tasks|prereqs|where)", uses=ANY_TASK),
    Tool("cap kamal mina", uses=ANY_TASK),
    Tool("rails", uses=(Use("server|s", starts_service=True), Use("d", destroys=Harm.FILES))),
    # Both load the schema over the tables that are there.
    Tool("rails rake", Role.PROJECT_SCRIPT, uses=(Use("... db:setup(:.*)?", destroys=Harm.DATA),)),
    Tool("rails rake", uses=(Use("... db:migrate.* ... VERSION=.*", destroys=Harm.DATA),)),
    Tool("rspec rubocop", Role.CHECKER),
    Tool("guard rerun", Role.WATCHER),
)

ECOSYSTEM = Ecosystem(
    "ruby", TOOLS, sources=".rb", manifests="Gemfile Rakefile *.gemspec", variables="RUBY GEM_ BUNDLE_ RAILS_"
)
