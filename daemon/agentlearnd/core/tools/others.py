"""Languages of which little is known but their programs and files."""

from agentlearnd.core.tools.given import first, operands, package_names, path
from agentlearnd.core.tools.rows import Ecosystem, Harm, Launcher, Role, Tool, Use
from agentlearnd.core.tools.shell import judges

_BUILDS_FIRST = {"run": "build", "test": "build"}

_PERL = (
    Tool("perl", Role.INTERPRETER | Role.VERSIONED, valued="-I", effect=judges.edits_in_place),
    Tool("carton", launchers=(Launcher("exec"),)),
    Tool("prove", Role.CHECKER),
    Tool("cpan cpanm", Role.SETTER, uses=(Use(packages=operands, unless="--installdeps"),)),
)
_LUA = (
    Tool("lua", Role.INTERPRETER | Role.VERSIONED, valued="-l"),
    Tool("luajit"),
    Tool("luarocks", uses=(Use("install", packages=first),)),
    Tool("busted luacheck", Role.CHECKER),
)
_ELIXIR = (
    Tool("elixir iex"),
    Tool(
        "mix",
        Role.DOTTED_TASKS,
        includes={"run": "compile", "test": "compile"},
        uses=(
            Use(r"deps\.get", creates=path("deps"), needs=path("mix.exs"), installs_declared=True),
            Use(r"phx\.server", starts_service=True),
        ),
    ),
)
_HASKELL = (Tool("ghc runghc"), Tool("cabal stack", includes=_BUILDS_FIRST))
_OCAML = (
    Tool("dune ocaml ocamlc ocamlopt ocamlfind"),
    Tool("opam", launchers=(Launcher("exec"),), uses=(Use("install", packages=package_names),)),
)
_DOTNET = (
    Tool(
        "dotnet",
        harmless="publish",
        includes=_BUILDS_FIRST,
        uses=(
            Use("restore", installs_declared=True),
            Use("add ... package", packages=first),
            Use("nuget push|delete", sends=True),
            # Naming a migration undoes those after it.
            Use("ef database update .+", destroys=Harm.DATA),
            Use("ef migrations remove", destroys=Harm.FILES),
        ),
    ),
)
_UNGROUPED = (
    Tool("guile", Role.INTERPRETER | Role.VERSIONED, valued="-L"),
    Tool("tclsh", Role.INTERPRETER | Role.VERSIONED),
    Tool("julia", Role.INTERPRETER),
    Tool("adb", uses=(Use("... uninstall|clear", destroys=Harm.DATA),)),
    Tool("dvc", uses=(Use("gc|remove", destroys=Harm.FILES),)),
    Tool("swift", includes=_BUILDS_FIRST),
    Tool("quilt", harmless=".*push"),
    Tool("gfortran", rehearses="-c"),
)

ECOSYSTEMS = (
    Ecosystem("perl", _PERL, ".pl .pm", "cpanfile Makefile.PL", "PERL"),
    Ecosystem("lua", _LUA, ".lua", "*.rockspec .busted .luacheckrc", "LUA"),
    Ecosystem("r", (Tool("R"), Tool("Rscript", Role.INTERPRETER)), ".R .Rmd", "DESCRIPTION .Rprofile .Renviron", "R_"),
    Ecosystem("elixir", _ELIXIR, ".ex .exs", "mix.exs", "MIX_ ELIXIR_ ERL_"),
    Ecosystem("haskell", _HASKELL, ".hs", "*.cabal cabal.project stack.yaml", "GHC CABAL_ STACK_"),
    Ecosystem("ocaml", _OCAML, ".ml .mli", "dune dune-project *.opam", "OCAML OPAM DUNE_"),
    Ecosystem("dotnet", _DOTNET, ".cs .fs", "*.csproj *.fsproj *.sln global.json", "DOTNET_"),
    Ecosystem("others", _UNGROUPED),
)
