"""Common programs whose names alone say what they do. Any other is judged by its words, in `verbs`."""

from agentlearnd_client import agents

LOOKERS = frozenset(
    "ls ll la l dir tree eza exa lsd cat bat batcat tac nl head tail less more most grep egrep fgrep zgrep rg ag ack "
    "find fd fdfind locate which whereis type whatis apropos man info tldr help pwd echo printf true false : test [ [[ "
    "diff cmp comm colordiff delta file stat wc du df free uptime ps pgrep pidof pstree top htop btop watch lsof ss "
    "netstat id whoami groups who w hostname uname arch nproc lscpu lsblk date cal env printenv locale history clear "
    "reset exit logout sleep wait jobs fg bg disown read od xxd hexdump strings ldd nm objdump readelf otool readlink "
    "realpath basename dirname sort uniq cut tr column paste fold rev seq yes sed tee zcat md5sum sha1sum sha256sum "
    "base64 command getent getfacl namei dmesg journalctl tput stty tty perldoc pydoc ri apt-cache apt-file dpkg-query "
    "lsb_release fc-list open xdg-open pbcopy xclip tmux screen dirs shopt setopt trap agentlearnd".split()
)
# After a pipe these only reshape what the real command printed.
FILTERS = LOOKERS | frozenset("awk gawk jq yq xargs ts pv".split())
EDITORS = frozenset("vi vim nvim view nano pico emacs emacsclient micro hx kak ed code codium cursor subl zed".split())
# Their own hooks report what they run and edit.
AGENTS = agents.PROGRAMS | {"aider"}
CHECKERS = frozenset(
    "pytest unittest tox nox jest vitest mocha ava playwright cypress rspec phpunit pest prove busted bats ctest "
    "mypy pyright pylint flake8 ruff bandit eslint stylelint biome oxlint rubocop shellcheck hadolint yamllint "
    "golangci-lint staticcheck luacheck phpstan psalm phpcs tflint actionlint markdownlint cppcheck pre-commit".split()
)
TASK_RUNNERS = frozenset("make just task rake invoke mage".split())
FORMATTERS = frozenset("black isort prettier gofmt goimports rustfmt clang-format autopep8 yapf shfmt".split())
SHELL_CHANGERS = frozenset(
    "= cd pushd popd export unset set declare typeset source eval alias unalias ulimit umask hash rehash "
    "deactivate workon fish_add_path nvm".split()
)
QUERIES = frozenset("jq yq awk gawk curl http ping dig nslookup nc pg_isready pkg-config identify ffprobe".split())
FILE_TOOLS = frozenset("mkdir touch cp mv ln chmod chown chgrp install rm rmdir unlink truncate setfacl".split())
SETTERS = frozenset(
    "kill pkill killall wget unzip gunzip ssh-add createdb createuser dropdb initdb sysctl usermod ldconfig mount venv "
    "virtualenv autoreconf autoconf automake aclocal cpan cpanm rsync scp patch dos2unix unix2dos iconv".split()
)
