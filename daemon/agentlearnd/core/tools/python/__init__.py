"""Python's interpreter, installers, checkers and frameworks."""

import re
import sys
from collections.abc import Sequence

from agentlearnd.core.tools.given import either, first, operands, package_names, path, value_of
from agentlearnd.core.tools.rows import Ecosystem, Environment, Harm, Launcher, Purpose, Role, Tool, Use

_REQUIREMENTS = "-r|--requirements?"
_PROJECT = path("pyproject.toml")

TOOLS = (
    Tool("python", Role.INTERPRETER | Role.RUNS_MODULES | Role.VERSIONED, valued="-W -X"),
    Tool(
        "pip",
        Role.VERSIONED | Role.ALWAYS_INSTALLED,
        flags="-U -e",
        valued="-r --requirement --requirements -c --constraint -e --editable -i --index-url --extra-index-url -f "
        "--find-links -t --target --prefix --python -p --no-binary --only-binary --trusted-host --group --extra",
        harmless="cache purge",
        uses=(
            Use("install", packages=package_names, needs=value_of("-r", "--requirement", "-c", "--constraint")),
            Use("install", having=f"{_REQUIREMENTS}|-e|--editable|--group", installs_declared=True),
            Use(r"install \.(\[.*)?", installs_declared=True),
            Use("sync", needs=operands, installs_declared=True),
        ),
    ),
    Tool("pip", Role.NOTES_NOTHING),
    Tool("pip-sync", uses=(Use(needs=operands, installs_declared=True),)),
    Tool(
        "venv virtualenv",
        Role.SETTER,
        valued="-p --python --prompt",
        uses=(Use(creates=operands), Use(having="--clear", destroys=Harm.ENVIRONMENT)),
    ),
    Tool(
        "uv",
        hands_over="pip",
        launchers=(Launcher("run", "--with --python -p --extra --group --project --package --env-file"),),
        valued="-p --python --group --extra --package --prompt --index -r --optional",
        harmless="cache prune",
        uses=(
            Use("venv", creates=either(first, path(".venv"))),
            Use("sync", creates=path(".venv"), needs=_PROJECT, installs_declared=True),
            Use("lock", creates=path("uv.lock"), needs=_PROJECT),
            Use("add", packages=package_names, needs=_PROJECT),
            Use("tool install", packages=package_names),
        ),
    ),
    Tool(
        "poetry pdm rye",
        valued="-G --group --with --without --only -E --extras",
        uses=(
            Use("install|sync", needs=_PROJECT, installs_declared=True),
            Use("add", packages=package_names, needs=_PROJECT),
            Use("env|venv remove", destroys=Harm.ENVIRONMENT),
        ),
    ),
    Tool(
        "pipenv",
        uses=(
            Use("install|sync $", needs=path("Pipfile"), installs_declared=True),
            Use("install", packages=package_names),
            Use(having="--rm", destroys=Harm.ENVIRONMENT),
        ),
    ),
    Tool("uvx", launchers=(Launcher(valued="--from --with --python"),)),
    Tool("poetry pipenv pdm pipx rye hatch", launchers=(Launcher("run"),)),
    Tool("pipx", uses=(Use("install", packages=package_names),)),
    Tool("hatch", uses=(Use("env remove|prune", destroys=Harm.ENVIRONMENT),)),
    Tool("twine", uses=(Use("upload", sends=True),)),
    Tool("pytest unittest mypy pyright ruff flake8 pylint bandit", Role.CHECKER),
    Tool("pytest", spellings="py.test", cosmetic="-[xsvq]+|-r[fEsxXpPaAN]+"),
    Tool("ptw", Role.WATCHER),
    Tool("tox nox", Role.CHECKER | Role.TASK_RUNNER),
    Tool("black isort autopep8 yapf", Role.FORMATTER),
    Tool("tox", echo=r"\S+: commands\[\d+\]> (?P<command>.+)", task_files={"tox.ini": "environments"}),
    Tool("nox", echo=r"nox > (?P<command>[a-z].+)"),
    Tool("poe", Role.TASK_RUNNER | Role.ONLY_TASKS, echo=r"Poe => (?P<command>.+)"),
    Tool("pytest unittest", purposes=Purpose.TESTS),
    Tool("ruff flake8 pylint pyflakes pycodestyle", purposes=Purpose.LINTS),
    Tool("mypy pyright", purposes=Purpose.CHECKS_TYPES),
    Tool("ruff black autopep8 yapf", purposes=Purpose.FORMATS),
    Tool("uvicorn gunicorn hypercorn daphne", Role.SERVER, uses=(Use(starts_service=True),)),
    Tool("flask", uses=(Use("run", starts_service=True), Use("init[-_]?db", destroys=Harm.DATA))),
    Tool("alembic"),
    Tool(
        "django-admin manage",
        Role.PROJECT_SCRIPT,
        variables="DJANGO",
        uses=(
            Use("runserver", starts_service=True),
            # Naming a migration undoes those after it.
            Use(r"migrate .* zero|\d.*", destroys=Harm.DATA),
            Use("loaddata|remove_stale_contenttypes", destroys=Harm.DATA),
            Use("collectstatic", having="-c|--clear", destroys=Harm.FILES),
        ),
    ),
)

# Imported by one name and installed by another. A package of the imported name may be a stranger's.
_INSTALLED_UNDER_ANOTHER_NAME = (
    "yaml PIL cv2 sklearn skimage bs4 dateutil dotenv jwt jose serial usb git github gitlab docx pptx fitz magic "
    "Crypto Cryptodome OpenSSL nacl MySQLdb mysql zmq dns attr socketio engineio slugify multipart Bio wx gi win32api "
    "pkg_resources google grpc ldap kafka rest_framework corsheaders environ decouple memcache snappy umap websocket "
    "telegram discord faiss Levenshtein markdown_it ruamel OpenGL cairo bson xdist mpl_toolkits pylab"
)

ENVIRONMENT = Environment(
    folders=".venv venv env",
    marker="pyvenv.cfg",
    programs="bin",
    elsewhere="pipx tool --user --system --target --prefix --break-system-packages sudo",
    variable="VIRTUAL_ENV",
    packages="lib/*/site-packages",
    package_prefix=r"^(__editable__\.|_)?(python_)?",
)


def _declared(name: str, text: str, words: Sequence[str]) -> str:
    """An install of the project reads no requirements file, and its extras only when it names some."""
    if name not in ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile"):
        return ""
    if any("[" in word or "extra" in word or word == "-E" for word in words):
        return text
    return re.sub(r"(?ms)^\[(project\.optional-dependencies|options\.extras_require)\].*?(?=^\[|\Z)", "", text)


ECOSYSTEM = Ecosystem(
    "python",
    TOOLS,
    sources=".py .pyi",
    manifests="pyproject.toml setup.py setup.cfg requirements*.txt constraints*.txt Pipfile pytest.ini tox.ini "
    "mypy.ini conftest.py __init__.py settings.py .python-version ruff.toml .flake8",
    variables="PYTHON PIP_ UV_ PYTEST DJANGO FLASK VIRTUAL_ENV",
    not_package_names=frozenset({*_INSTALLED_UNDER_ANOTHER_NAME.split(), *sys.stdlib_module_names, "distutils", "imp"}),
    environment=ENVIRONMENT,
    declared=_declared,
)
