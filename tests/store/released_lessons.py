"""The lessons in fixtures/released, as they were taught. The fixture is not remade, so do not change them."""

from dataclasses import dataclass, field

from tests.support.desk import NO_YAML, REFUSED, red_test

FILES = {
    "app.toml": "[server]\nport = 1\n",
    "shop.py": "def total():\n    return 1\n",
    "tests/test_shop.py": "from shop import total\n\ndef test_total():\n    assert total() == 2\n",
    "release.sh": "#!/bin/sh\n",
}


@dataclass
class Lesson:
    command: str
    output: str
    commands: tuple = ()
    variables: dict = field(default_factory=dict)
    edits: dict = field(default_factory=dict)
    corrected: str = ""
    times: int = 1  # Each time after the first, a hint is given and followed.


LEARNED = {
    "install": Lesson("python app.py", NO_YAML, ("pip install pyyaml",), times=3),
    "service": Lesson("curl localhost:8080", REFUSED, ("docker compose up -d",), times=2),
    "permission": Lesson("./release.sh", "bash: ./release.sh: Permission denied\n", ("chmod +x release.sh",)),
    "two steps": Lesson(
        "./seed",
        'error: database "shop_dev" does not exist, check SHOP_DB\n',
        ("createdb shop_dev",),
        {"SHOP_DB": "shop_dev"},
    ),
    "variable": Lesson("./deploy", "error: SHOP_REGION is not set\n", variables={"SHOP_REGION": "north"}, times=2),
    "secret variable": Lesson("./upload", "error: CDN_TOKEN is not set\n", variables={"CDN_TOKEN": "Purplewombat42"}),
    "config edit": Lesson(
        "./serve", "error: app.toml: port 1 is not allowed\n", edits={"app.toml": "[server]\nport = 8000\n"}
    ),
    "source edit": Lesson(
        "pytest", red_test("test_total", "total() == 2"), edits={"shop.py": "def total():\n    return 2\n"}
    ),
    "corrected line": Lesson(
        "npm install",
        "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\n",
        corrected="npm install --legacy-peer-deps",
    ),
}
MANUAL = Lesson("./fetch-prices", "error: the VPN is down\n")
LESSONS = {**LEARNED, "manual": MANUAL}
