# agentlearnd's hooks for zsh. Sourced as: agentlearnd.zsh PYTHON LAUNCHER relay|direct
# After start-up they use only builtins.

[[ -o interactive && -z ${ZSH_EXECUTION_STRING+set} && -t 0 && -t 1 && -t 2 ]] || return 0
[[ -z ${__agentlearnd_serial-} ]] || { __agentlearnd_install && return 0 }
if [[ ${AGENTLEARND_DISABLE:-0} != 0 || ${TERM:-dumb} == dumb || ! -x $1 ]]; then
    unset AGENTLEARND_{MODE,REASON,SESSION,SHELL,PID,LINES,INBOX,CHANNEL,TTY}
    return 0
fi
typeset -ga __agentlearnd_launcher=("$1" -I -S "$2")

# While the relay runs, this shell is still the one that the terminal knows. It goes where the inner one goes.
__agentlearnd_wait() {
    local line
    trap '' INT QUIT USR1 USR2
    while IFS= read -r line; do
        case $line in
        /*) builtin cd -q -- $line 2>/dev/null ;;
        <->)
            unset HISTFILE
            exec /bin/sh -c "exit $line"
            ;;
        esac
    done
}

__agentlearnd_attach() {
    emulate -L zsh
    setopt no_rcs  # Or a hang-up would run .zlogout here as well as in the inner shell.
    local wanted=$1 program=${${ZSH_ARGZERO#-}:c} answer line
    # Only during start-up is a file the outermost context. Later on, a second shell would lose this one's state.
    [[ $zsh_eval_context[1] == file ]] || wanted=late
    {
        read -r answer
        [[ $answer != relay ]] || __agentlearnd_wait
        while IFS= read -r line; do export $line; done
    } < <(exec $__agentlearnd_launcher attach $$ $wanted "$LC_CTYPE" "$program" <&2 2>/dev/null)
    case $answer in
    relay)
        $__agentlearnd_launcher recover $$ 2>/dev/null || stty sane
        printf '\e[?1049l\nagentlearnd: the relay was killed; this is a new shell\n' >&2
        __agentlearnd_attach killed
        ;;
    direct | inside) ;;
    *) return 1 ;;
    esac
}

if ! [[ $TTY == "${AGENTLEARND_TTY-}" && -p ${AGENTLEARND_CHANNEL-} ]] && ! __agentlearnd_attach "$3"; then
    unset AGENTLEARND_{MODE,REASON,SESSION,SHELL,PID,LINES,INBOX,CHANNEL,TTY}
    return 0
fi
export AGENTLEARND_SHELL=zsh AGENTLEARND_PID=$$ AGENTLEARND_LINES=0
# Copies, so that the hooks outlast a user who clears the environment.
typeset -g __agentlearnd_mode=$AGENTLEARND_MODE __agentlearnd_session=$AGENTLEARND_SESSION
typeset -g __agentlearnd_channel=$AGENTLEARND_CHANNEL __agentlearnd_inbox=$AGENTLEARND_INBOX
typeset -g __agentlearnd_reader=${AGENTLEARND_SESSION%%-*} __agentlearnd_serial=0 __agentlearnd_running=
zmodload -F zsh/datetime p:EPOCHREALTIME 2>/dev/null || :

# The relay names the exports that are too large to report. Empty locals then keep them out of the listing.
__agentlearnd_hide() { typeset -gaU __agentlearnd_hidden=($__agentlearnd_hidden $@) }

__agentlearnd_hint() { $__agentlearnd_launcher hint $1 >/dev/tty 2>/dev/null || : }

# __agentlearnd_send NAME BUILTIN FIELD...: a record, whose last field NAME is what BUILTIN lists, and its mark.
__agentlearnd_send() {
    # The test comes first because a redirection would create a missing file.
    # A reader that was stopped is woken, or a full FIFO would block the shell.
    [[ -p $__agentlearnd_channel ]] && builtin kill -CONT $__agentlearnd_reader 2>/dev/null || return
    local __key=$$.$((++__agentlearnd_serial))
    [[ $1 != exports ]] || local -h __none $__agentlearnd_hidden
    {
        builtin print -rN -- "<$__agentlearnd_session" shell=zsh key=$__key cwd=$PWD "${@[3,-1]}"
        builtin print -rn -- $1=
        builtin $2
        builtin print -rN -- '' "$__agentlearnd_session>"
    } 1<>$__agentlearnd_channel
    [[ $__agentlearnd_mode == direct ]] || builtin printf '\e]7770;%s;%s\a' $__agentlearnd_session $__key >/dev/tty
}

__agentlearnd_preexec() {
    { emulate -L zsh -o no_xtrace } 2>/dev/null
    if [[ -n $__agentlearnd_running || $__agentlearnd_serial == 0 ]]; then
        # We have missed a prompt, because someone assigned precmd_functions.
        __agentlearnd_install
        AGENTLEARND_LINES=0
        __agentlearnd_send exports export kind=end first=1 "disable=$AGENTLEARND_DISABLE"
    fi
    __agentlearnd_running=1 AGENTLEARND_LINES=1
    # $1 is empty when the history is off.
    __agentlearnd_send aliases alias kind=start time=$EPOCHREALTIME "text=${1:-$3}"
    return 0
}

__agentlearnd_precmd() {
    { local __status=$? __statuses="${(j: :)pipestatus[@]}" __time=${EPOCHREALTIME-} __code= __first= __waits= } 2>/dev/null
    { emulate -L zsh -o no_xtrace } 2>/dev/null
    if [[ -s $__agentlearnd_inbox && -O $__agentlearnd_inbox ]]; then
        __code=$(<$__agentlearnd_inbox)
        : >|$__agentlearnd_inbox
        builtin eval "$__code"
    fi
    ((__agentlearnd_serial)) || __first=1
    [[ $__agentlearnd_mode == direct && -n $__agentlearnd_running && "$__status $__statuses" == *[1-9]* ]] && __waits=1
    __agentlearnd_running= AGENTLEARND_LINES=0
    if __agentlearnd_send exports export kind=end time=$__time status=$__status "pipestatus=$__statuses" \
        waits=$__waits first=$__first "disable=$AGENTLEARND_DISABLE" "no_color=$NO_COLOR" && [[ -n $__waits ]]; then
        __agentlearnd_hint $$.$__agentlearnd_serial
    fi
    [[ $precmd_functions[1] == $0 && $preexec_functions[-1] == __agentlearnd_preexec ]] || __agentlearnd_install
    return 0
}

# First to see a command end and last to see it start, so that other hooks' output is not taken for the command's.
__agentlearnd_install() {
    emulate -L zsh
    typeset -ga precmd_functions=(__agentlearnd_precmd ${precmd_functions:#__agentlearnd_precmd})
    typeset -ga preexec_functions=(${preexec_functions:#__agentlearnd_preexec} __agentlearnd_preexec)
}

__agentlearnd_install
