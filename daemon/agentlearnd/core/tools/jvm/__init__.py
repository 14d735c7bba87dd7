"""Java, Kotlin and Scala."""

from agentlearnd.core.tools.general import ANY_TASK
from agentlearnd.core.tools.given import path
from agentlearnd.core.tools.rows import Ecosystem, Role, Tool, Use

_LIFE_CYCLE = ("compile", "test", "package", "verify", "install")
_PHASES = {phase: " ".join(_LIFE_CYCLE[:index]) for index, phase in enumerate(_LIFE_CYCLE)}

TOOLS = (
    Tool("java javac kotlinc sbt"),
    Tool(
        "mvn",
        spellings="mvnw",
        valued="-f --file -pl -P -D",
        uses=(Use(unless="-f|--file", needs=path("pom.xml")), Use("... spring-boot:run", starts_service=True)),
    ),
    Tool("mvn gradle sbt", uses=ANY_TASK),
    Tool("mvn gradle", Role.CHAINS_TARGETS),
    Tool("mvn", includes=_PHASES),
    Tool("gradle", includes={"build": "assemble check test classes", "check": "test classes", "test": "classes"}),
    Tool("ant", Role.TASK_RUNNER | Role.ONLY_TASKS, rehearses="-p|-projecthelp|-diagnostics", uses=ANY_TASK),
    Tool(
        "gradle",
        Role.TASK_RUNNER,
        spellings="gradlew",
        uses=(Use("... bootRun", starts_service=True), Use("... jib", sends=True)),
    ),
)

ECOSYSTEM = Ecosystem(
    "jvm",
    TOOLS,
    sources=".java .kt .scala",
    manifests="pom.xml *.gradle *.gradle.kts gradle.properties build.sbt",
    variables="JAVA_ JDK_ CLASSPATH MAVEN_ GRADLE_",
)
