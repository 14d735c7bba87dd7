"""Clusters, infrastructure and hosting."""

from agentlearnd.core.tools.effect import Effect
from agentlearnd.core.tools.given import last, path
from agentlearnd.core.tools.rows import Ecosystem, Harm, Role, Tool, Use

_REMOVES = "(batch-)?(delete|destroy|terminate|remove|uninstall|deregister|purge)(-.*)?|rm|rb"
_CHANGES = (
    "(create|update|put|set|add|attach|detach|modify|run|start|stop|restart|reboot|invoke|send|tag|enable|disable"
    "|register|import|restore|scale|resize|submit|apply|patch|execute|change|authorize|revoke|associate|deploy|publish|upload)(-.*)?|mb|up"
)
_BUCKET = r"\w+://.*"

TOOLS = (
    Tool(
        "kubectl oc",
        valued="-n --namespace --context --kubeconfig -f --filename -o --output -l -c",
        variables="KUBE",
        uses=(
            Use(
                "apply|create|patch|edit|scale|set|label|annotate|expose|run|taint|cordon|uncordon|autoscale",
                sends=True,
            ),
            Use("exec|cp", sends=True),
            Use("rollout restart|undo|pause|resume", sends=True),
            Use("delete|drain|replace", sends=True, destroys=Harm.DEPLOYED),
        ),
    ),
    Tool(
        "helm helmfile",
        variables="HELM_ KUBE",
        uses=(
            Use("install|upgrade|push|apply|sync", sends=True),
            Use("uninstall|delete|del|un|rollback", sends=True, destroys=Harm.DEPLOYED),
        ),
    ),
    Tool(
        "terraform tofu terragrunt pulumi",
        variables="TF_ PULUMI_",
        uses=(
            Use("... apply|up|update|import|taint|force-unlock", sends=True, destroys=Harm.REDEPLOYED),
            Use("... destroy", sends=True, destroys=Harm.DEPLOYED),
            Use("state|workspace|stack rm|mv|push|delete", sends=True, destroys=Harm.DEPLOYED),
        ),
    ),
    Tool("terraform tofu", subcommands={"get": Effect.INSTALL}, uses=(Use("init", creates=path(".terraform")),)),
    Tool("terraform tofu", includes={"plan": "validate", "apply": "plan validate"}),
    Tool("tflint", Role.CHECKER),
    Tool(
        "aws gcloud az gsutil doctl s3cmd eksctl bq oci hcloud",
        uses=(
            Use(f"... {_REMOVES}", sends=True, destroys=Harm.DEPLOYED),
            Use(f"(?!configure|config|auth|account|components).+ ... {_CHANGES}", sends=True),
            Use("create|mb|put|mk|load", sends=True),
            Use(f"... cp|mv|sync|rsync .+ ... {_BUCKET}", sends=True),
            Use("... sync|rsync", having="-d|--delete.*", destroys=Harm.FILES),
            Use(f"... cp {_BUCKET}", writes=last),
        ),
    ),
    Tool("aws", variables="AWS_"),
    Tool("gcloud gsutil bq", variables="CLOUDSDK_ GOOGLE_"),
    Tool("az", variables="AZURE_"),
    Tool(
        "rclone mc",
        uses=(Use("copy.*|cp", sends=True), Use("sync|mirror|move.*|mv|delete.*|purge|rm|rb", destroys=Harm.FILES)),
    ),
    Tool(
        "heroku fly flyctl vercel netlify wrangler firebase railway serverless sls sam cdk vault consul nomad",
        uses=(
            Use("... (.*:)?(remove|delete|rm|unset|restore)", sends=True, destroys=Harm.DEPLOYED),
            Use("... (.*:)?(set|put|write|add|create|scale|restart|up|run|promote|push|bootstrap|launch)", sends=True),
        ),
    ),
    Tool("vercel", uses=(Use("$", sends=True),)),
    Tool("ansible ansible-playbook", variables="ANSIBLE_", uses=(Use(unless="--check|--syntax-check", sends=True),)),
    Tool("argocd flux skaffold", uses=(Use("... sync|reconcile|run|create|delete|uninstall", sends=True),)),
)

ECOSYSTEM = Ecosystem("cloud", TOOLS)
