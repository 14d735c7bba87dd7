"""The system's packages, services and accounts."""

from agentlearnd.core.tools.given import operands, package_names, value_of
from agentlearnd.core.tools.rows import Ecosystem, Harm, Launcher, Role, Tool, Use
from agentlearnd.core.tools.shell import judges

TOOLS = (
    Tool(
        "apt apt-get aptitude dnf yum zypper apk brew port snap flatpak pkg",
        Role.SYSTEM_INSTALLER,
        valued="-o -t",
        uses=(
            Use("install|add|in|reinstall", packages=package_names),
            Use("remove|purge|autoremove|erase|del|rm|uninstall", destroys=Harm.SYSTEM),
        ),
    ),
    Tool("apt apt-get", flags="-y", same_as="apt"),
    Tool("brew systemctl service launchctl rc-service", Role.SERVICE_MANAGER),
    Tool("brew", variables="HOMEBREW_", uses=(Use("services start|restart|run", starts_service=True),)),
    Tool(
        "pacman yay paru",
        Role.SYSTEM_INSTALLER,
        uses=(Use(having="-S", unless="-[si]", packages=operands), Use(having="-R", destroys=Harm.SYSTEM)),
    ),
    Tool(
        "dpkg rpm", Role.SYSTEM_INSTALLER, uses=(Use(having="-[rPe]|--remove|--purge|--erase", destroys=Harm.SYSTEM),)
    ),
    Tool(
        "conda mamba micromamba",
        valued="-n --name -p --prefix -c --channel -f --file",
        launchers=(Launcher("run", "-n -p --name"),),
        variables="CONDA_ MAMBA_",
        uses=(
            Use("install", packages=package_names),
            Use("env create|update", needs=value_of("-f", "--file"), installs_declared=True),
            Use("env remove", destroys=Harm.ENVIRONMENT),
            Use("remove", having="--all", destroys=Harm.ENVIRONMENT),
        ),
    ),
    Tool("systemctl service launchctl supervisorctl rc-service", uses=(Use("... start|restart", starts_service=True),)),
    Tool(
        "systemctl", uses=(Use("enable", "--now", starts_service=True), Use("poweroff|halt", destroys=Harm.PROCESSES))
    ),
    Tool("reboot shutdown poweroff halt", uses=(Use(destroys=Harm.PROCESSES),)),
    Tool("usermod", Role.SETTER),
    Tool("sysctl", Role.SETTER, effect=judges.sysctl),
    Tool("mount", Role.SETTER, effect=judges.mount),
    Tool("ldconfig", Role.SETTER, effect=judges.lists_with_an_option),
    Tool("nginx", rehearses="-t"),
    Tool("pixi", launchers=(Launcher("run"),)),
    Tool("mise asdf rbenv pyenv nvm rustup sdk", uses=(Use("... uninstall", destroys=Harm.ENVIRONMENT),)),
    Tool("mise asdf rbenv pyenv", launchers=(Launcher("exec"),)),
    Tool("userdel deluser groupdel lvremove vgremove nix-collect-garbage", uses=(Use(destroys=Harm.SYSTEM),)),
    Tool("iptables ip6tables", uses=(Use(having="-[FXD]", destroys=Harm.SYSTEM),)),
    Tool("journalctl", uses=(Use(having="--vacuum-.*", destroys=Harm.FILES),)),
)

ECOSYSTEM = Ecosystem("system", TOOLS)
