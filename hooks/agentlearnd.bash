# shellcheck shell=bash
# agentlearnd's hooks for bash 4.4 and later. Sourced as: agentlearnd.bash PYTHON LAUNCHER relay|direct
# After start-up they use only builtins, and leave PS1, HISTCONTROL and the traps alone.

[[ $- == *i* && -z ${BASH_EXECUTION_STRING+set} && -t 0 && -t 1 && -t 2 ]] || return 0
[[ -z ${__agentlearnd_serial-} ]] || { __agentlearnd_install && return 0; }
if [[ ${AGENTLEARND_DISABLE:-0} != 0 || ${TERM:-dumb} == dumb || ! -x $1 ]] ||
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)) || [[ ${PROMPT_COMMAND+${PROMPT_COMMAND@a}} == *r* ]]; then
    unset AGENTLEARND_{MODE,SESSION,SHELL,INBOX,CHANNEL,TTY}
    return 0
fi
__agentlearnd_launcher=("$1" -I -S "$2")

__agentlearnd_attach() {
    local wanted=$1 answer lines
    # Only a start-up file is called from line 0. Later on, a second shell would lose this one's state.
    [[ ${BASH_LINENO[-1]} == 0 && -f ${BASH_SOURCE[-1]} ]] || wanted=direct
    answer=$(exec "${__agentlearnd_launcher[@]}" attach "$$" "$wanted" "${LC_CTYPE-}" "$BASH" 2>/dev/null) || :
    case $answer in
    relay?[0-9]*)
        # The session is over. `exit` would run the logout file and the traps a second time.
        exec /bin/sh -c "exit ${answer#relay?}"
        ;;
    relay)
        "${__agentlearnd_launcher[@]}" recover "$$" 2>/dev/null || stty sane || :
        printf '\e[?1049l\nagentlearnd: the relay was killed; this is a new shell\n' >&2
        __agentlearnd_attach direct
        ;;
    direct*)
        readarray -t lines <<<"$answer"
        export AGENTLEARND_MODE=direct AGENTLEARND_SESSION=${lines[1]} AGENTLEARND_CHANNEL=${lines[2]} \
            AGENTLEARND_INBOX=${lines[3]} AGENTLEARND_TTY=${lines[4]}
        ;;
    inside) ;;
    *) return 1 ;;
    esac
}

if ! [[ /dev/stdin -ef ${AGENTLEARND_TTY-} && -p ${AGENTLEARND_CHANNEL-} ]] && ! __agentlearnd_attach "$3"; then
    unset AGENTLEARND_{MODE,SESSION,SHELL,INBOX,CHANNEL,TTY}
    return 0
fi
export AGENTLEARND_SHELL=bash
# Copies, so that the hooks outlast a user who clears the environment.
__agentlearnd_mode=$AGENTLEARND_MODE __agentlearnd_session=$AGENTLEARND_SESSION
__agentlearnd_channel=$AGENTLEARND_CHANNEL __agentlearnd_inbox=$AGENTLEARND_INBOX
__agentlearnd_serial=0 __agentlearnd_at_prompt='' __agentlearnd_at_start=() __agentlearnd_old=''
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || __agentlearnd_old=1

# PS0 is expanded as a command starts. It cannot run a builtin, but a subscript can note the history number and time.
# shellcheck disable=SC2016
__agentlearnd_ps0='${__agentlearnd_none[__agentlearnd_at_start[0]=${HISTCMD:-0},__agentlearnd_at_start[1]=0${EPOCHREALTIME:+*0+${EPOCHREALTIME//[!0-9]/}},0]-}'
if [[ $__agentlearnd_mode == relay ]]; then
    __agentlearnd_ps0+="\\e]7770;$__agentlearnd_session;go;$$;\${EPOCHREALTIME-}\\a"
fi

# The relay names the exports that are too large to report. Empty locals then keep them out of the listing.
__agentlearnd_hide() { __agentlearnd_hidden+=("$@"); }

__agentlearnd_record() {
    local number=${HISTCMD:-0} alone='' count=1 started=''
    if [[ -n ${__agentlearnd_at_start[0]-} ]]; then
        started=${__agentlearnd_at_start[1]}e-6
        if [[ -n $__agentlearnd_at_prompt && -n $__agentlearnd_old ]]; then
            alone=1 # HISTCMD means nothing here, but we are the only prompt command.
        elif [[ -z $__agentlearnd_at_prompt || $number != "${__agentlearnd_at_start[0]}" ]]; then
            count=20 # Something else changes the history too, so the line may not be the last.
        elif ((number > __agentlearnd_at_prompt)); then
            alone=1 count=$((number - __agentlearnd_at_prompt))
        fi
    fi
    builtin printf '%s\0' "<$__agentlearnd_session" kind=end shell=bash "key=$$.$__agentlearnd_serial" "status=$1" \
        "pipestatus=$2" "waits=$3" "first=$4" "time=$5" "started=$started" "alone=$alone" "cwd=$PWD" "prompt=${PS1-}" \
        "disable=${AGENTLEARND_DISABLE-}" "no_color=${NO_COLOR-}"
    builtin printf history=
    HISTTIMEFORMAT='' builtin history "$count"
    builtin printf '\0aliases='
    builtin alias -p
    builtin printf '\0exports='
    [[ -z ${__agentlearnd_hidden[0]-} ]] || local "${__agentlearnd_hidden[@]}"
    builtin export -p
    builtin printf '\0%s>\0' "$__agentlearnd_session"
}

__agentlearnd_prompt() {
    local __status=$? __statuses=("${PIPESTATUS[@]}") __time=${EPOCHREALTIME-} __code __first='' __waits=''
    if [[ -s $__agentlearnd_inbox && -O $__agentlearnd_inbox ]]; then
        local __strict=${-//[!e]/}
        builtin set +e # A step that fails must not end the shell.
        IFS='' builtin read -rd '' __code <"$__agentlearnd_inbox"
        : >|"$__agentlearnd_inbox"
        builtin eval "$__code" 2>&1
        [[ -z $__strict ]] || builtin set -e
    fi
    local IFS=' '
    ((__agentlearnd_serial++)) || __first=1
    # The test comes first because a redirection would create a missing file.
    if [[ -p $__agentlearnd_channel ]] && builtin kill -0 "${__agentlearnd_session%%-*}"; then
        if [[ $__agentlearnd_mode == direct && -n ${__agentlearnd_at_start[0]-} && "$__status ${__statuses[*]}" == *[1-9]* ]]; then
            __waits=1
        fi
        __agentlearnd_record "$__status" "${__statuses[*]}" "$__waits" "$__first" "$__time" 1<>"$__agentlearnd_channel"
        if [[ $__agentlearnd_mode == relay ]]; then
            builtin printf '\e]7770;%s;%s\a' "$__agentlearnd_session" "$$.$__agentlearnd_serial" >/dev/tty
        elif [[ -n $__waits ]]; then
            "${__agentlearnd_launcher[@]}" hint "$$.$__agentlearnd_serial" >/dev/tty || :
        fi
    fi
    __agentlearnd_at_start=() __agentlearnd_at_prompt=${HISTCMD:-0}
    __agentlearnd_install
    # bash-preexec arms itself for the first command before we run, and takes our call for that command.
    [[ -z $__first || -z ${__bp_preexec_interactive_mode+set} ]] || __bp_preexec_interactive_mode=on
    [[ -z $__agentlearnd_old ]] || return "$__status"
}

# Run at each prompt, since other tools overwrite PS0 and add to PROMPT_COMMAND.
__agentlearnd_install() {
    # The redirection hides `set -x`, and the `&&` keeps a status that is passed on from tripping `set -e`.
    local hook="{ __agentlearnd_prompt${__agentlearnd_old:+ && :}; } 2>/dev/null" index last=0 ours=''
    PS0=${PS0-}
    if ! shopt -q promptvars; then
        PS0=${PS0//"$__agentlearnd_ps0"/}
    elif [[ $PS0 != *"$__agentlearnd_ps0"* ]]; then
        PS0=$__agentlearnd_ps0$PS0
    fi
    if [[ -n $__agentlearnd_old ]]; then
        # One string, in which only the first command sees the status. The others may change the history after us.
        # bash-preexec insists on that place, and passes the status on.
        if [[ ${PROMPT_COMMAND-} != "$hook"* && ${PROMPT_COMMAND-} != __bp_*"$hook"* ]]; then
            PROMPT_COMMAND=$hook$'\n'${PROMPT_COMMAND:+${PROMPT_COMMAND//"$hook"/:}}
        fi
        [[ $PROMPT_COMMAND == "$hook"$'\n' ]] || __agentlearnd_at_prompt=''
        return 0
    fi
    # An element of our own gets the real status, and element 0 stays free for those who assign a string.
    for index in "${!PROMPT_COMMAND[@]}"; do
        if [[ ${PROMPT_COMMAND[index]} == "$hook" ]]; then ours=$index; fi
        if [[ ${PROMPT_COMMAND[index]} != __bp_interactive_mode ]]; then last=$index; fi
    done
    [[ $ours != "$last" ]] || return 0
    # Last but for bash-preexec's own, so that nothing changes the history between us and the prompt.
    __agentlearnd_at_prompt=''
    [[ -z $ours ]] || unset "PROMPT_COMMAND[ours]"
    if [[ ${PROMPT_COMMAND[last + 1]-} == __bp_interactive_mode ]]; then
        PROMPT_COMMAND[last + 2]=__bp_interactive_mode
    fi
    PROMPT_COMMAND[last + 1]=$hook
}

__agentlearnd_install
