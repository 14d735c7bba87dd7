"""C and C++: compilers and build systems."""

from agentlearnd.core.tools.given import first, value_of
from agentlearnd.core.tools.rows import Ecosystem, Harm, Role, Tool, Use

TOOLS = (
    Tool("gcc g++ clang clang++", Role.VERSIONED),
    Tool(
        "gcc g++ cc c++ clang clang++",
        same_as="cc",
        rehearses="-[cES]",
        valued="-o -W -I -D -L -l -f -m",
        uses=(Use(creates=value_of("-o")),),
    ),
    Tool(
        "cmake",
        Role.BUILDER,
        valued="-B -S -G -D --build",
        harmless=".*--fresh",
        uses=(Use(creates=value_of("-B"), needs=value_of("--build")), Use("rm|remove.*", "-E", destroys=Harm.FILES)),
    ),
    Tool("ninja", Role.BUILDER, rehearses="-n", valued="-C", uses=(Use(needs=value_of("-C")),)),
    Tool("meson", Role.BUILDER, valued="-C -D", uses=(Use("setup", creates=first), Use(needs=value_of("-C")))),
    Tool("ctest", rehearses="-N"),
    Tool("ctest cppcheck", Role.CHECKER),
    Tool("clang-format", Role.FORMATTER),
)

ECOSYSTEM = Ecosystem(
    "c",
    TOOLS,
    sources=".c .h .cc .cpp .cxx .hpp",
    manifests="CMakeLists.txt *.cmake meson.build configure.ac",
    variables="CC CXX CPATH C_INCLUDE CMAKE_ LD",
)
