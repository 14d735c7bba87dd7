# shellcheck shell=bash
# agentlearnd's hooks for bash 4.4 and later. Sourced as: agentlearnd.bash PYTHON LAUNCHER relay|direct
# After start-up they use only builtins, and leave PS1, HISTCONTROL and the traps alone.

[[ $- == *i* && -z ${BASH_EXECUTION_STRING+set} && -t 0 && -t 1 && -t 2 ]] || return 0
[[ -z ${__agentlearnd_serial-} ]] || { __agentlearnd_install && return 0; }
if [[ ${AGENTLEARND_DISABLE:-0} != 0 || ${TERM:-dumb} == dumb || ! -x $1 ]] ||
    ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 404)) || [[ ${PROMPT_COMMAND+${PROMPT_COMMAND@a}} == *r* ]]; then
    unset AGENTLEARND_{MODE,REASON,SESSION,SHELL,PID,LINES,INBOX,CHANNEL,TTY}
    return 0
fi
__agentlearnd_launcher=("$1" -I -S "$2")

# While the relay runs, this shell is still the one that the terminal knows. It goes where the inner one goes.
__agentlearnd_wait() {
    local line
    trap '' INT QUIT USR1 USR2
    while IFS='' read -r line || (($? > 128)); do # TMOUT makes `read` give up.
        case $line in
        /*) builtin cd -- "$line" 2>/dev/null || : ;;
        [0-9]*) exec /bin/sh -c "exit $line" ;; # `exit` would run the logout file and the traps a second time.
        esac
    done
    trap - INT QUIT USR1 USR2
}

__agentlearnd_attach() {
    local wanted=$1 answer='' lines
    # Only a start-up file is called from line 0. Later on, a second shell would lose this one's state.
    [[ ${BASH_LINENO[-1]} == 0 && -f ${BASH_SOURCE[-1]} ]] || wanted=late
    {
        read -r answer || :
        if [[ $answer == relay ]]; then __agentlearnd_wait; else readarray -t lines; fi
    } < <(exec "${__agentlearnd_launcher[@]}" attach "$$" "$wanted" "${LC_CTYPE-}" "$BASH" <&2 2>/dev/null)
    case $answer in
    relay)
        "${__agentlearnd_launcher[@]}" recover "$$" 2>/dev/null || stty sane || :
        printf '\e[?1049l\nagentlearnd: the relay was killed; this is a new shell\n' >&2
        __agentlearnd_attach killed
        ;;
    direct) export "${lines[@]}" ;;
    inside) ;;
    *) return 1 ;;
    esac
}

if ! [[ /dev/stdin -ef ${AGENTLEARND_TTY-} && -p ${AGENTLEARND_CHANNEL-} ]] && ! __agentlearnd_attach "$3"; then
    unset AGENTLEARND_{MODE,REASON,SESSION,SHELL,PID,LINES,INBOX,CHANNEL,TTY}
    return 0
fi
export AGENTLEARND_SHELL=bash AGENTLEARND_PID=$$ AGENTLEARND_LINES=0
# Copies, so that the hooks outlast a user who clears the environment.
__agentlearnd_mode=$AGENTLEARND_MODE __agentlearnd_session=$AGENTLEARND_SESSION
__agentlearnd_channel=$AGENTLEARND_CHANNEL __agentlearnd_inbox=$AGENTLEARND_INBOX __agentlearnd_reader=${AGENTLEARND_SESSION%%-*}
__agentlearnd_serial=0 __agentlearnd_at_prompt='' __agentlearnd_at_start='' __agentlearnd_started='' __agentlearnd_ran=() __agentlearnd_old=''
__agentlearnd_due='' __agentlearnd_settled=never __agentlearnd_ps0_length='' __agentlearnd_untrapped=''
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) || __agentlearnd_old=1

# Our entries in PROMPT_COMMAND. A command has a line to itself, which is how DEBUG traps tell it from the user's.
# The redirection hides `set -x`, and the `&&` keeps a status that is passed on from tripping `set -e`.
__agentlearnd_hook=$'{\n__agentlearnd_prompt\n} &>/dev/null &&\nbuiltin true'
# A loop over no words trips no trap. So where there is one, the hook is skipped after an empty line.
# shellcheck disable=SC2016
[[ -n $__agentlearnd_old ]] || __agentlearnd_hook='for __agentlearnd_ in ${__agentlearnd_at_start:-$__agentlearnd_untrapped}
do
__agentlearnd_prompt
done &>/dev/null'
# The guard comes last. It notes the history number in a subscript.
# Its body runs only if the hook did not, or if PROMPT_COMMAND has changed.
# shellcheck disable=SC2016
__agentlearnd_guard='for __agentlearnd_due in ${__agentlearnd_none[__agentlearnd_at_prompt=${HISTCMD:-0},0]-} ${__agentlearnd_at_start:-$__agentlearnd_due}
do
__agentlearnd_prompt guard
__agentlearnd_settle "$(builtin trap -p DEBUG)"
done &>/dev/null'

# PS0 is expanded as a command starts. It cannot run a builtin, but a key that is looked up in vain can assign.
# It notes the history number and time, and puts the guard back after `PROMPT_COMMAND=(...)`.
declare -gA __agentlearnd_void=()
# shellcheck disable=SC2016
{
    __agentlearnd_ps0='${__agentlearnd_void[$((__agentlearnd_at_start=${HISTCMD:-0},__agentlearnd_ran[${HISTCMD:-0}]=1,AGENTLEARND_LINES=${AGENTLEARND_LINES:-0}+1))'
    [[ $__agentlearnd_mode == relay ]] || __agentlearnd_ps0+='${__agentlearnd_started:=${EPOCHREALTIME:-0}}'
    [[ -n $__agentlearnd_old ]] || __agentlearnd_ps0+='${PROMPT_COMMAND[7771]:=$__agentlearnd_guard}'
    __agentlearnd_ps0+=']-}'
}
if [[ $__agentlearnd_mode == relay ]]; then
    __agentlearnd_ps0+="\\e]7770;$__agentlearnd_session;go;$$;\${EPOCHREALTIME-}\\a"
fi

# The relay names the exports that are too large to report. Empty locals then keep them out of the listing.
__agentlearnd_hide() { __agentlearnd_hidden+=("$@"); }

__agentlearnd_hint() { "${__agentlearnd_launcher[@]}" hint "$1" >/dev/tty 2>/dev/null || :; }

# bash copies a function at each call, so what is seldom needed stands apart from the two that run at each prompt.
__agentlearnd_record() {
    local __count=1 __alone=''
    if [[ -n $__agentlearnd_at_start && -z $__agentlearnd_old && $__agentlearnd_at_start == "${HISTCMD-}" ]] &&
        ((__agentlearnd_at_prompt && HISTCMD > __agentlearnd_at_prompt)); then
        __alone=1 __count=$((HISTCMD - __agentlearnd_at_prompt))
    else
        __agentlearnd_count_history
    fi
    builtin shopt -q cmdhist || __agentlearnd_ran=() # An entry may then be one line of a command.
    builtin printf '<%s\0kind=end\0shell=bash\0key=%s\0status=%s\0pipestatus=%s\0waits=%s\0first=%s\0time=%s\0started=%s\0alone=%s\0ran=%s\0cwd=%s\0prompt=%s\0disable=%s\0no_color=%s\0history=' \
        "$__agentlearnd_session" "$__key" "$__status" "${__statuses[*]}" "$__waits" "$__first" "$__time" \
        "$__agentlearnd_started" "$__alone" "${!__agentlearnd_ran[*]}" "$PWD" "${PS1-}" \
        "${AGENTLEARND_DISABLE-}" "${NO_COLOR-}"
    HISTTIMEFORMAT='' builtin history "$__count"
    builtin printf '\0aliases='
    builtin alias -p
    builtin printf '\0exports='
    [[ -z ${__agentlearnd_hidden-} ]] || local "${__agentlearnd_hidden[@]}"
    builtin export -p
    builtin printf '\0%s>\0' "$__agentlearnd_session"
}

__agentlearnd_prompt() {
    local __status=$? __statuses=("${PIPESTATUS[@]}") __time=${EPOCHREALTIME-} __first='' __waits=''
    # Called by the guard after a missed prompt, it sends only a new baseline.
    [[ -z ${1-} || ${AGENTLEARND_LINES-} == [01] ]] || __first=1
    AGENTLEARND_LINES=0
    [[ ! -s $__agentlearnd_inbox ]] || __agentlearnd_run_inbox
    local IFS=' ' __key=$$.$((++__agentlearnd_serial))
    # The test comes first because a redirection would create a missing file.
    # A reader that was stopped is woken, or a full FIFO would block the shell.
    if [[ -p $__agentlearnd_channel ]] && builtin kill -CONT "$__agentlearnd_reader"; then
        if [[ $__agentlearnd_mode == relay ]]; then
            __agentlearnd_record 1<>"$__agentlearnd_channel"
            builtin printf '\e]7770;%s;%s\a' "$__agentlearnd_session" "$__key" >/dev/tty
        else
            __agentlearnd_tell_helper
        fi
    fi
    __agentlearnd_at_start='' __agentlearnd_started='' __agentlearnd_ran=() __agentlearnd_at_prompt=${HISTCMD:-0}
    # Other tools overwrite PS0 and add to PROMPT_COMMAND.
    if [[ ${PS0+${#PS0}}/${!PROMPT_COMMAND[*]}/${PROMPT_COMMAND+${#PROMPT_COMMAND}} != "$__agentlearnd_ps0_length/$__agentlearnd_settled" ]] ||
        ! shopt -q promptvars; then
        __agentlearnd_install
        [[ -z $__agentlearnd_old ]] || return "$__status"
    fi
}

# Where the history has not simply grown by this line.
__agentlearnd_count_history() {
    if [[ -z $__agentlearnd_at_start ]]; then
        return 0
    elif [[ -n $__agentlearnd_at_prompt && -n $__agentlearnd_old ]]; then
        __alone=1 # HISTCMD means nothing here, but we are the only prompt command.
    elif [[ -z $__agentlearnd_at_prompt || ${HISTCMD:-0} != "$__agentlearnd_at_start" ]]; then
        __count=20 # Something else changes the history too, so the line may not be the last.
    fi
}

__agentlearnd_tell_helper() {
    [[ -z $__agentlearnd_at_start || "$__status ${__statuses[*]}" != *[1-9]* ]] || __waits=1
    __agentlearnd_record 1<>"$__agentlearnd_channel"
    [[ -z $__waits ]] || __agentlearnd_hint "$__key"
}

__agentlearnd_run_inbox() {
    [[ -O $__agentlearnd_inbox ]] || return 0
    local __code __strict=${-//[!e]/}
    builtin set +e # A step that fails must not end the shell.
    IFS='' builtin read -rd '' __code <"$__agentlearnd_inbox"
    : >|"$__agentlearnd_inbox"
    builtin eval "$__code" &>/dev/tty
    [[ -z $__strict ]] || builtin set -e
}

# bash-preexec may have armed itself for the next command before we ran, and taken our call for that command.
__agentlearnd_rearm_preexec() {
    [[ -z ${__bp_preexec_interactive_mode+set} ]] || __bp_preexec_interactive_mode=on
}

__agentlearnd_install() {
    local IFS=' '
    PS0=${PS0-}
    if shopt -q promptvars; then
        [[ $PS0 == *"$__agentlearnd_ps0"* ]] || PS0=$__agentlearnd_ps0$PS0
        __agentlearnd_ps0_length=${#PS0}
    else
        PS0=${PS0//"$__agentlearnd_ps0"/} __agentlearnd_ps0_length=none
    fi
    if [[ -n $__agentlearnd_old ]]; then
        # One string, in which only the first command sees the status. The others may change the history after us.
        # bash-preexec insists on that place, and passes the status on.
        local hook=$__agentlearnd_hook name=PROMPT_COMMAND
        # VS Code runs the earlier string from an entry of its own, and takes anything else for a command.
        [[ ${PROMPT_COMMAND-} != __vsc_prompt_cmd_original ]] || name=__vsc_original_prompt_command
        local -n entries=$name
        if [[ ${entries-} != "$hook"* && ${entries-} != __bp_*"$hook"* ]]; then
            entries=$hook$'\n'${entries:+${entries//"$hook"/:}}
        fi
        [[ $entries == "$hook"$'\n' ]] || __agentlearnd_at_prompt=''
        ((__agentlearnd_serial != 1)) || __agentlearnd_rearm_preexec
    elif [[ ${!PROMPT_COMMAND[*]}/${PROMPT_COMMAND+${#PROMPT_COMMAND}} != "$__agentlearnd_settled" ]]; then
        PROMPT_COMMAND[7771]=$__agentlearnd_guard __agentlearnd_due=1
    fi
}

# __agentlearnd_settle DEBUG_TRAP: gives the hook an element of its own, which gets the real status.
__agentlearnd_settle() {
    local __entry __others=() __have_run=() IFS=' '
    local -A __seen=()
    for __entry in "${PROMPT_COMMAND[@]}"; do
        if [[ $__entry == "$__agentlearnd_guard" ]]; then
            __have_run=("${__others[@]}")
        elif [[ $__entry != "$__agentlearnd_hook" && -z ${__seen[.$__entry]-} ]]; then
            __seen[.$__entry]=1 __entry=${__entry//"$__agentlearnd_guard"/:}
            __others+=("${__entry//"$__agentlearnd_hook"/:}")
        fi
    done
    __agentlearnd_untrapped=''
    if [[ -z $1 ]]; then
        __agentlearnd_untrapped=1
        # Element 0 stays free for those who assign a string.
        PROMPT_COMMAND=("${__others[@]}" [7770]="$__agentlearnd_hook" "$__agentlearnd_guard")
    else
        # A DEBUG trap takes whatever follows its owner's entry for the user's command, so the hook goes first.
        PROMPT_COMMAND=("$__agentlearnd_hook" "${__others[@]}" [7771]="$__agentlearnd_guard")
    fi
    __agentlearnd_settled=${!PROMPT_COMMAND[*]}/${PROMPT_COMMAND+${#PROMPT_COMMAND}} __agentlearnd_due=''
    # Those yet to run may change the history.
    ((${#__others[@]} == ${#__have_run[@]})) || __agentlearnd_at_prompt=''
    if [[ -n ${__bp_preexec_interactive_mode+set} ]]; then
        __agentlearnd_rearm_preexec
    elif [[ -n $1 ]]; then
        # The trap has just fired for the guard, unseen. Its owner's entry arms it again, as after an empty line.
        for __entry in "${__have_run[@]}"; do builtin eval "$__entry" || :; done
        [[ -z $__agentlearnd_at_prompt ]] || __agentlearnd_at_prompt=${HISTCMD:-0}
    fi
}

__agentlearnd_install
# A first baseline, in case the rest of the rc file removes the guard. Its prompt is not known yet.
if [[ -p $__agentlearnd_channel ]]; then
    # shellcheck disable=SC2016
    builtin printf '%s\0' "<$__agentlearnd_session" kind=end shell=bash "key=$$.0" first=1 "cwd=$PWD" 'prompt=${PS1}' \
        "$__agentlearnd_session>" 1<>"$__agentlearnd_channel"
    [[ $__agentlearnd_mode == direct ]] || builtin printf '\e]7770;%s;%s\a' "$__agentlearnd_session" "$$.0"
fi
