"""Containers, local clusters and virtual machines."""

from agentlearnd.core.tools.given import value_of
from agentlearnd.core.tools.rows import Ecosystem, Harm, Role, Tool, Use

_REMOVES = "rm|rmi|remove|prune|down"
_GROUPS = "compose|container|image|volume|network|system|builder|buildx|stack|service|pod|machine|secret|config"

TOOLS = (
    Tool("docker podman", same_as="docker"),
    Tool(
        "docker podman nerdctl docker-compose podman-compose",
        valued="-f --file -p --project-name --profile --env-file --context -H -e --env --name -t --tag",
        variables="DOCKER_ COMPOSE_ BUILDKIT_",
        uses=(
            Use("start|restart|up", starts_service=True),
            Use("compose|container up|start|restart", starts_service=True),
            Use("run", having="-d|--detach", starts_service=True),
            Use("compose", needs=value_of("-f", "--file")),
            Use(_REMOVES, destroys=Harm.CONTAINERS),
            Use(f"{_GROUPS} {_REMOVES}", destroys=Harm.CONTAINERS),
            Use("... up", having="-V|--renew-anon-volumes|--force-recreate|--remove-orphans", destroys=Harm.CONTAINERS),
            Use("swarm leave", destroys=Harm.CONTAINERS),
            Use("push", sends=True),
            Use("compose|image|manifest push", sends=True),
            Use(having="--push", sends=True),
        ),
    ),
    Tool(
        "minikube kind k3d vagrant colima limactl multipass lxc incus ddev lando supabase",
        uses=(Use("start|up", starts_service=True), Use("... delete|destroy|remove|rm", destroys=Harm.MACHINES)),
    ),
    Tool("minikube colima limactl multipass", Role.SERVICE_MANAGER),
    Tool("vagrant", uses=(Use("snapshot restore|pop", destroys=Harm.MACHINES),)),
    Tool("supabase", uses=(Use("stop", "--no-backup", destroys=Harm.DATA), Use("db|config push", sends=True))),
    Tool("virsh VBoxManage", uses=(Use("undefine|unregistervm|vol-delete", destroys=Harm.MACHINES),)),
    Tool("wsl", uses=(Use(having="--unregister", destroys=Harm.MACHINES),)),
    Tool("skopeo crane oras", uses=(Use("copy|cp|push|sync|delete|tag", sends=True),)),
    Tool("docker-compose", stands_for="docker compose"),
    Tool("hadolint", Role.CHECKER),
)

ECOSYSTEM = Ecosystem("containers", TOOLS)
