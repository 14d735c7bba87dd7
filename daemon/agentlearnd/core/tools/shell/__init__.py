"""The shell's builtins, coreutils, editors, task runners and network clients."""

from dataclasses import replace

from agentlearnd.core.tools.general import ANY_TASK
from agentlearnd.core.tools.given import (
    all_but_first,
    destinations,
    first,
    operands,
    path,
    sources,
    url_names,
    value_of,
)
from agentlearnd.core.tools.rows import Ecosystem, Harm, Launcher, Purpose, Role, Tool, Use
from agentlearnd.core.tools.shell import judges
from agentlearnd_client import agents

_KEEPS_EXISTING = "-n|--no-clobber|--update=none|--ignore-existing"
_N_IN_A_CLUSTER = "-[a-zA-Z]*n[a-zA-Z]*"
_BARE = r"(?P<command>(?P<bare>[\w./][\w./+@~-]*+)(?:[ =].*)?)"
_ON_A_HOST = r"[^/:]+:.*"
_CHANGING_METHOD = "(?i:post|put|patch|delete)"

_BUILTINS = (
    Tool(
        "= cd pushd popd export unset set declare typeset source eval alias unalias ulimit umask hash rehash "
        "deactivate workon fish_add_path",
        Role.SHELL_CHANGER,
    ),
    Tool("sh bash zsh dash fish", Role.INTERPRETER),
    Tool(": true false echo printf cat", Role.ECHO),
    Tool("sh bash zsh", rehearses="-n"),
    Tool("echo printf", Role.PRINTS_ITS_WORDS),
    Tool("cd popd deactivate", effect=judges.always_changes_the_shell),
    Tool("alias", effect=judges.alias),
    Tool("ulimit umask", effect=judges.limit),
    Tool("source", spellings=".", uses=(Use(needs=first),)),
    Tool("sudo doas su pkexec run0 sudoedit", Role.ELEVATES),
    Tool("kill pkill killall", Role.ENDS_PROCESSES | Role.SETTER),
    Tool("fuser", uses=(Use(having="-k|--kill", destroys=Harm.PROCESSES),)),
    Tool("tmux", uses=(Use("kill-.*", destroys=Harm.PROCESSES),)),
    Tool("crontab", uses=(Use(unless="-[le]", destroys=Harm.CRONTAB),)),
)

_WATCHING = Launcher(valued="-n -s -k --signal --kill-after", only_watches=True)
_LAUNCHERS = (
    Tool("time nice ionice nohup stdbuf builtin exec setsid unbuffer", launchers=(_WATCHING,)),
    Tool("timeout gtimeout", launchers=(replace(_WATCHING, operands=1),)),
    Tool("command", launchers=(replace(_WATCHING, unless="-v -V"),)),
    Tool("sudo", launchers=(Launcher(valued="-u -g"),)),
    Tool("doas", launchers=(Launcher(valued="-u"),)),
    Tool("env", launchers=(Launcher(valued="-u --unset"),)),
    Tool("xvfb-run", launchers=(Launcher(valued="-s -n"),)),
    Tool("xargs", launchers=(Launcher(valued="-n -I -P -d"),)),
    Tool("dotenv", launchers=(Launcher(valued="-e -f"),)),
    Tool("fakeroot cross-env", launchers=(Launcher(),)),
)

_READERS = (
    Tool(
        "ls ll la l dir tree eza exa lsd cat bat batcat tac nl head tail less more most grep egrep fgrep zgrep rg ag "
        "ack find fd fdfind locate which whereis type whatis apropos man info tldr help pwd echo printf true false : "
        "test [ [[ diff cmp comm colordiff delta file stat wc du df free uptime ps pgrep pidof pstree top htop btop "
        "watch lsof ss netstat id whoami groups who w hostname uname arch nproc lscpu lsblk date cal env printenv "
        "locale history clear reset exit logout sleep wait jobs fg bg disown read od xxd hexdump strings ldd nm "
        "objdump readelf otool readlink realpath basename dirname sort uniq cut tr column paste fold rev seq yes sed "
        "tee zcat md5sum sha1sum sha256sum base64 command getent getfacl namei dmesg journalctl tput stty tty perldoc "
        "pydoc ri apt-cache apt-file dpkg-query lsb_release fc-list open xdg-open pbcopy xclip tmux screen dirs shopt "
        "setopt trap agentlearnd ald",
        Role.LOOKER | Role.FILTER,
    ),
    Tool("jq yq awk gawk", Role.QUERY | Role.FILTER),
    Tool("agentlearnd ald", Role.ALWAYS_INSTALLED),
    Tool("xargs ts pv", Role.FILTER),
    Tool("curl http xh journalctl dmesg jq yq", Role.FETCHER),
    Tool("curl http ping dig nslookup nc pkg-config identify ffprobe", Role.QUERY),
    Tool("shellcheck bats yamllint actionlint markdownlint", Role.CHECKER),
    Tool("awk gawk mawk", same_as="awk"),
    Tool("cat bat batcat less more most nl", purposes=Purpose.SHOWS_TEXT),
    Tool("od xxd hexdump hd hexyl", purposes=Purpose.SHOWS_BYTES),
    Tool("ls ll la tree eza exa lsd find fd fdfind locate", purposes=Purpose.LISTS_FILES),
    Tool("grep egrep ggrep rg ag ack", purposes=Purpose.SEARCHES_TEXT),
    Tool("diff cmp colordiff delta", purposes=Purpose.COMPARES_FILES),
    Tool("jq gojq jaq yq", purposes=Purpose.QUERIES_DATA),
    Tool("md5 md5sum shasum sha1sum sha256sum cksum", purposes=Purpose.HASHES),
    Tool("unzip 7z bsdtar jar", purposes=Purpose.UNPACKS),
    Tool("which whereis type command", purposes=Purpose.FINDS_A_PROGRAM),
    Tool("netstat ss lsof fuser", purposes=Purpose.LISTS_PORTS),
    Tool("ps pgrep pidof pstree top htop", purposes=Purpose.LISTS_PROCESSES),
    Tool("ifconfig ip", purposes=Purpose.LISTS_INTERFACES),
    Tool("dig nslookup host getent", purposes=Purpose.RESOLVES_NAMES),
    Tool("curl wget http xh", purposes=Purpose.REQUESTS),
)

_EDITORS = (
    Tool("vi vim nvim view nano pico emacs emacsclient micro hx kak ed code codium cursor subl zed", Role.EDITOR),
    Tool(" ".join([*agents.PROGRAMS, "aider"]), Role.AGENT),
    Tool("apply_patch", effect=judges.always_edits),
    Tool("sed yq", effect=judges.edits_in_place),
    Tool("shfmt", Role.FORMATTER),
    Tool("iconv unzip ssh-add", effect=judges.lists_with_an_option),
    Tool("dos2unix unix2dos", Role.CONVERTER),
    Tool("patch dos2unix unix2dos iconv", Role.SETTER),
)

_FILES = (
    Tool("mkdir touch cp mv ln chmod chown chgrp install rm rmdir unlink truncate setfacl", Role.FILE_TOOL),
    Tool("mkdir mkfifo", valued="-m --mode", uses=(Use(creates=operands),)),
    Tool("touch", valued="-d -t -r", uses=(Use(creates=operands),)),
    Tool(
        "cp mv",
        valued="-t --target-directory",
        uses=(Use(needs=sources, creates=destinations), Use(unless=_KEEPS_EXISTING, overwrites=destinations)),
    ),
    Tool("mv", uses=(Use(removes=sources), Use("... /dev/null", destroys=Harm.FILES))),
    Tool("cp", uses=(Use("/dev/null", destroys=Harm.DISK),)),
    Tool(
        "install",
        valued="-m --mode -o -g -t --target-directory",
        uses=(Use(unless="-d", needs=sources, writes=destinations), Use(having="-d", creates=operands)),
    ),
    Tool("ln", valued="-t", uses=(Use(creates=destinations), Use(having="-f|--force", overwrites=destinations))),
    Tool("tee", effect=judges.tee, uses=(Use(creates=operands), Use(unless="-a|--append", overwrites=operands))),
    Tool("sort", valued="-o --output", uses=(Use(writes=value_of("-o", "--output")),)),
    Tool("chmod", uses=(Use(unless="-[rwx]", changes_mode=all_but_first), Use(having="-[rwx]", changes_mode=operands))),
    Tool("chmod chown chgrp setfacl", uses=(Use(having="-R|--recursive", destroys=Harm.PERMISSIONS),)),
    Tool("rm unlink shred trash trash-put srm", uses=(Use(removes=operands, destroys=Harm.FILES),)),
    Tool("rm", effect=judges.rm),
    Tool("stow rename", rehearses="-n"),
    Tool("rmdir", uses=(Use(removes=operands),)),
    Tool("truncate", valued="-s --size", uses=(Use(writes=operands, destroys=Harm.DISK),)),
    Tool("find", effect=judges.find, uses=(Use(having="-delete", destroys=Harm.FILES),)),
    Tool("dd mkfs mke2fs wipefs fdisk sfdisk sgdisk parted mkswap blkdiscard", uses=(Use(destroys=Harm.DISK),)),
    Tool("unzip gunzip", Role.SETTER),
    Tool(
        "unzip",
        valued="-d",
        uses=(Use(needs=first, creates=value_of("-d")), Use(having="-o", destroys=Harm.DISK)),
    ),
    Tool("gzip gunzip xz unxz bzip2 bunzip2 zstd", uses=(Use(having="-f|--force", destroys=Harm.DISK),)),
    Tool("tar jar", effect=judges.archiver),
    Tool(
        "tar",
        plain_words=judges.tar_with_dashes,
        valued="-f --file -C --directory",
        uses=(
            Use(having="-c|--create", writes=value_of("-f", "--file")),
            Use("[a-z]*c[a-z]*f", unless="-f", writes=first),
            Use(having="-x|--extract", needs=value_of("-f", "--file")),
            Use(having="--overwrite|--remove-files|--delete|--recursive-unlink", destroys=Harm.DISK),
        ),
    ),
    Tool("openssl", valued="-out -keyout", uses=(Use(writes=value_of("-out", "-keyout")),)),
    Tool("ssh-keygen", valued="-f -t -N -C -b", uses=(Use(unless="-[RFlyp]", writes=value_of("-f")),)),
)

_NETWORK = (
    Tool("curl wget", Role.DOWNLOADER),
    Tool("wget ssh-add rsync scp", Role.SETTER),
    Tool(
        "curl",
        effect=judges.curl,
        valued="-o --output -X --request -d --data -H --header -F --form -T -u -w -A -m -b -c -e -x",
        variables="CURL_",
        uses=(
            Use(writes=value_of("-o", "--output")),
            Use(having="-O|--remote-name", writes=url_names),
            Use(having="-[dFT]|--data.*|--json|--form.*|--upload-file", unless="-G|--get", sends=True),
            Use(having=f"(-X|--request)={_CHANGING_METHOD}", sends=True),
        ),
    ),
    Tool(
        "wget",
        valued="-O --output-document -P --method",
        uses=(
            Use(writes=value_of("-O", "--output-document")),
            Use(unless="-[OP]|--output-document|--spider", creates=url_names),
            Use(having=f"--(post|body)-(data|file)|--method={_CHANGING_METHOD}", sends=True),
        ),
    ),
    Tool("http https xh", uses=(Use(_CHANGING_METHOD, sends=True), Use(r".+ ... [\w.-]+(:?=(?!=)|@).*", sends=True))),
    Tool("scp", valued="-i -P -o -F -J"),
    Tool(
        "scp rsync", uses=(Use(f".+ ... {_ON_A_HOST} $", sends=True), Use(unless=_KEEPS_EXISTING, writes=destinations))
    ),
    Tool(
        "rsync",
        rehearses=_N_IN_A_CLUSTER,
        valued="-e --exclude --include",
        uses=(Use(having="--del.*|--remove-source-files", destroys=Harm.FILES),),
    ),
    # What it runs there is out of sight.
    Tool("ssh", valued="-i -p -o -F -J -l -L -R -D", variables="SSH_", uses=(Use(".+ .+", sends=True),)),
    Tool("sftp ftp lftp ssh-copy-id", uses=(Use(".+", sends=True),)),
    Tool("sendmail mail mailx", uses=(Use("... .+@.+", sends=True),)),
)

_TASKS = (
    Tool("make just task invoke mage", Role.TASK_RUNNER | Role.ONLY_TASKS, uses=ANY_TASK),
    Tool("just", rehearses="-[nls]", echo=_BARE, task_files={"justfile": "recipes", "Justfile": "recipes"}),
    Tool("task", rehearses="-[nla]", echo=r"task: (?P<label>\[[^]]+\]) (?P<command>.+)"),
    Tool("invoke mage", rehearses="-l"),
    Tool(
        "mise",
        echo=r"(?P<label>\[[^]]+\]) +\$ (?P<command>.+)",
        task_files={"mise.toml": "tables", ".mise.toml": "tables"},
    ),
    Tool("make", Role.CHAINS_TARGETS, echo=_BARE, task_files={"Makefile": "recipes", "makefile": "recipes"}),
    Tool("pdflatex xelatex lualatex", same_as="latex"),
    Tool("mise", Role.TASK_RUNNER, variables="MISE_", uses=(Use("install $", installs_declared=True),)),
    Tool(
        "make",
        Role.BUILDER,
        valued="-C -f --file --directory",
        spellings="gmake",
        flags="-k -B -s",
        rehearses=_N_IN_A_CLUSTER,
        effect=judges.make,
        plain_targets=judges.without_default_target,
        variables="MAKE",
        uses=(Use(unless="-[Cf]|--file|--directory", needs=path("Makefile")), Use(needs=value_of("-C", "-f"))),
    ),
    Tool("autoreconf autoconf automake aclocal", Role.SETTER),
)

ECOSYSTEM = Ecosystem("shell", (*_BUILTINS, *_LAUNCHERS, *_READERS, *_EDITORS, *_FILES, *_NETWORK, *_TASKS))
