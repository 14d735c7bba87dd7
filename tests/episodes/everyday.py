"""What people do between a failure and its pass for reasons of their own. The weights are fitted against it too."""

from tests.episodes.timeline import failures, stretches
from tests.episodes.variations import Distractor, with_distractors


def _ran(command, output="", mark=None, **more):
    return Distractor({"run": command, "exit": 0, "output": output, **more}, {}, (mark or command,))


def _exported(name, value):
    return _ran(f"export {name}={value}", mark=name, env={name: value})


def _edited(path, before, after):
    return Distractor({"write": {path: after}}, {path: before} if before else {}, (path,))


EVERYDAY_WORK = [
    _ran("git fetch --all", "Fetching origin\n"),
    _ran("git branch spike/idea"),
    _ran("git tag -a rc3 -m candidate"),
    _ran("git remote prune origin"),
    _ran("git commit -qam 'Save progress'"),
    _ran("git config pull.ff only"),
    _ran("mkdir -p sketches/old"),
    _ran("touch ideas.txt", writes={"ideas.txt": ""}),
    _ran("cp LICENSE LICENSE.orig"),
    _ran("mv screenshot.png ~/Pictures/"),
    _ran("rm -f ~/Downloads/invoice.pdf"),
    _ran("chmod +x ~/bin/weather"),
    _ran("chmod +x contrib/bump"),
    _ran("tar czf ../handover.tgz ."),
    _ran("pip install ipdb", "Successfully installed ipdb-0.13.13\n"),
    _ran("pip install --upgrade pip", "Successfully installed pip-25.2\n"),
    _ran("npm install -g tldr", "added 104 packages in 6s\n"),
    _ran("npm install chalk", "added 1 package in 1s\n"),
    _ran("cargo install bottom", "Installed package `bottom v0.10.2`\n"),
    _ran("go install mvdan.cc/gofumpt@latest"),
    _ran("sudo apt-get install -y ncdu", "Setting up ncdu (1.18-0.2) ...\n"),
    _ran("brew upgrade fzf", "==> Upgrading fzf\n"),
    _ran("docker pull busybox", "Status: Downloaded newer image for busybox:latest\n"),
    _ran("docker compose up -d grafana", "Container grafana Started\n"),
    _ran("docker system prune -f", "Total reclaimed space: 1.2GB\n"),
    _ran("pkill slack"),
    _ran("rm -rf .mypy_cache"),
    _ran("npm cache verify", "Cache verified and compressed\n"),
    _ran("black .", "All done! 4 files left unchanged.\n"),
    _ran("npx prettier --write .", "README.md 12ms (unchanged)\n"),
    _ran("alias gs='git status'"),
    _ran("source ~/.bash_aliases"),
    _ran("make changelog", "wrote the changelog\n"),
    _ran("contrib/count-lines.sh", "4120\n"),
    _ran("ctags -R ."),
    _exported("BAT_THEME", "ansi"),
    _exported("AWS_PROFILE", "personal"),
    _exported("VERBOSE", "1"),
    _exported("RUST_LOG", "debug"),
    _exported("PYTHONUNBUFFERED", "1"),
    _exported("NODE_NO_WARNINGS", "1"),
    _exported("GOPRIVATE", "corp.example"),
    _edited("site/banner.css", "h1 { color: teal }\n", "h1 { color: navy }\n"),
    _edited("contrib/avatar.py", "SIZE = 64\n", "SIZE = 96\n"),
    _edited("contrib/clock.js", "const tick = 500;\n", "const tick = 250;\n"),
    _edited("renovate.json", '{"automerge": false}\n', '{"automerge": true}\n'),
    _edited("codecov.yml", "threshold: 1%\n", "threshold: 2%\n"),
    _edited("scratch.txt", None, "call back on Monday\n"),
]


def with_the_fix_unseen(episode):
    """The episode as it looks when its fix was made out of sight, and a piece of everyday work came between.

    Returns None unless the very line that failed is the one that passes.
    """
    steps = episode["steps"]
    failing, passing = steps[failures(episode)[0]], steps[stretches(episode)[-1][1]]
    if any(failing.get(key) != passing.get(key) for key in ("run", "cwd", "session")):
        return None
    bare = {**episode, "steps": [failing, {key: value for key, value in passing.items() if key != "writes"}]}
    return {**with_distractors(bare, EVERYDAY_WORK, 1, seed=2), "expect": None, "made_up": True}
