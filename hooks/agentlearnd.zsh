# agentlearnd's hooks for zsh. Sourced as: agentlearnd.zsh PYTHON LAUNCHER relay|direct
# After start-up they use only builtins.

[[ -o interactive && -z ${ZSH_EXECUTION_STRING+set} && -t 0 && -t 1 && -t 2 ]] || return 0
[[ -z ${__agentlearnd_serial-} ]] || { __agentlearnd_install && return 0 }
if [[ ${AGENTLEARND_DISABLE:-0} != 0 || ${TERM:-dumb} == dumb || ! -x $1 ]]; then
    unset AGENTLEARND_{MODE,SESSION,SHELL,INBOX,CHANNEL,TTY}
    return 0
fi
typeset -ga __agentlearnd_launcher=("$1" -I -S "$2")

__agentlearnd_attach() {
    emulate -L zsh
    setopt no_rcs  # Or a hang-up would run .zlogout here as well as in the inner shell.
    local wanted=$1 program=${${ZSH_ARGZERO#-}:c}
    local -a answer
    # Only during start-up is a file the outermost context. Later on, a second shell would lose this one's state.
    [[ $zsh_eval_context[1] == file ]] || wanted=direct
    answer=("${(@f)$(exec $__agentlearnd_launcher attach $$ $wanted "$LC_CTYPE" "$program" 2>/dev/null)}")
    case $answer[1]:$answer[2] in
    relay:<->)
        unset HISTFILE
        exec /bin/sh -c "exit $answer[2]"
        ;;
    relay:)
        $__agentlearnd_launcher recover $$ 2>/dev/null || stty sane
        printf '\e[?1049l\nagentlearnd: the relay was killed; this is a new shell\n' >&2
        __agentlearnd_attach direct
        ;;
    direct:*)
        export AGENTLEARND_MODE=direct AGENTLEARND_SESSION=$answer[2] AGENTLEARND_CHANNEL=$answer[3] \
            AGENTLEARND_INBOX=$answer[4] AGENTLEARND_TTY=$answer[5]
        ;;
    inside:) ;;
    *) return 1 ;;
    esac
}

if ! [[ $TTY == "${AGENTLEARND_TTY-}" && -p ${AGENTLEARND_CHANNEL-} ]] && ! __agentlearnd_attach "$3"; then
    unset AGENTLEARND_{MODE,SESSION,SHELL,INBOX,CHANNEL,TTY}
    return 0
fi
export AGENTLEARND_SHELL=zsh
# Copies, so that the hooks outlast a user who clears the environment.
typeset -g __agentlearnd_mode=$AGENTLEARND_MODE __agentlearnd_session=$AGENTLEARND_SESSION
typeset -g __agentlearnd_channel=$AGENTLEARND_CHANNEL __agentlearnd_inbox=$AGENTLEARND_INBOX
typeset -g __agentlearnd_serial=0 __agentlearnd_running=
zmodload -F zsh/datetime p:EPOCHREALTIME 2>/dev/null || :

# The relay names the exports that are too large to report. Empty locals then keep them out of the listing.
__agentlearnd_hide() { typeset -gaU __agentlearnd_hidden=($__agentlearnd_hidden $@) }

# __agentlearnd_send NAME BUILTIN FIELD...: a record, whose last field NAME is what BUILTIN lists, and its mark.
__agentlearnd_send() {
    # The test comes first because a redirection would create a missing file.
    [[ -p $__agentlearnd_channel ]] && builtin kill -0 ${__agentlearnd_session%%-*} 2>/dev/null || return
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
    __agentlearnd_running=1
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
    __agentlearnd_running=
    if __agentlearnd_send exports export kind=end time=$__time status=$__status "pipestatus=$__statuses" \
        waits=$__waits first=$__first "disable=$AGENTLEARND_DISABLE" "no_color=$NO_COLOR" && [[ -n $__waits ]]; then
        $__agentlearnd_launcher hint $$.$__agentlearnd_serial >/dev/tty 2>/dev/null
    fi
    __agentlearnd_install
    return 0
}

# First to see a command end and last to see it start, so that other hooks' output is not taken for the command's.
__agentlearnd_install() {
    emulate -L zsh
    typeset -ga precmd_functions=(__agentlearnd_precmd ${precmd_functions:#__agentlearnd_precmd})
    typeset -ga preexec_functions=(${preexec_functions:#__agentlearnd_preexec} __agentlearnd_preexec)
}

__agentlearnd_install
