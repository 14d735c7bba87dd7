"""PHP, Laravel and Symfony."""

from agentlearnd.core.tools.given import package_names, path
from agentlearnd.core.tools.rows import Ecosystem, Harm, Launcher, Role, Tool, Use

TOOLS = (
    Tool(
        "php",
        Role.INTERPRETER | Role.VERSIONED,
        valued="-d -c",
        rehearses="-l",
        uses=(Use(having="-S", starts_service=True),),
    ),
    Tool(
        "composer",
        launchers=(Launcher("exec"),),
        echo=r"> @?(?P<command>.+)",
        task_files={"composer.json": "scripts"},
        uses=(
            Use("install", creates=path("vendor"), needs=path("composer.json"), installs_declared=True),
            Use("require", creates=path("vendor"), packages=package_names),
        ),
    ),
    Tool(
        "artisan",
        Role.PROJECT_SCRIPT,
        uses=(
            Use("serve", starts_service=True),
            Use("queue:clear|queue:forget|model:prune", destroys=Harm.DATA),
            Use("vendor:publish", having="--force", destroys=Harm.DISK),
        ),
    ),
    Tool("console", Role.PROJECT_SCRIPT, uses=(Use("d.*:.*", "--force", destroys=Harm.DATA),)),
    Tool("drush", uses=(Use("site[:-]install|si|sql[:-](sync|create)", destroys=Harm.DATA),)),
    Tool("phpunit pest phpstan psalm phpcs", Role.CHECKER),
)

ECOSYSTEM = Ecosystem("php", TOOLS, sources=".php", manifests="composer.json phpunit.xml*", variables="PHP COMPOSER")
