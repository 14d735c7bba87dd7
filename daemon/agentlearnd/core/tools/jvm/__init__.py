"""Java, Kotlin and Scala."""

from agentlearnd.core.tools.general import ANY_TASK
from agentlearnd.core.tools.given import path
from agentlearnd.core.tools.rows import Ecosystem, Role, Tool, Use

TOOLS = (
    Tool("java javac kotlinc sbt"),
    Tool(
        "mvn",
        spellings="mvnw",
        valued="-f --file -pl -P -D",
        uses=(Use(unless="-f|--file", needs=path("pom.xml")), Use("... spring-boot:run", starts_service=True)),
    ),
    Tool("mvn gradle sbt", uses=ANY_TASK),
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
