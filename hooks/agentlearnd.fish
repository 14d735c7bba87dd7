# agentlearnd's hooks for fish 3.4 and later. Sourced as: agentlearnd.fish PYTHON LAUNCHER relay|direct
# After start-up they use only builtins.

# `test -t 0` would see the pipe in `agentlearnd init fish | source`, not the shell's own input.
set -l input (builtin realpath /dev/stdin 2>/dev/null)
status is-interactive; and test -t 1 -a -t 2; and string match -qr '^/dev/(pts|tty|fd)' -- $input; or return 0
set -q __agentlearnd_session; and return 0

function __agentlearnd_off
    set -e -g AGENTLEARND_{MODE,REASON,SESSION,SHELL,PID,LINES,INBOX,CHANNEL,TTY}
    return 0
end

if not contains -- "$AGENTLEARND_DISABLE" '' 0; or contains -- "$TERM" '' dumb; or not test -x $argv[1]
    __agentlearnd_off
    return 0
end
set -g __agentlearnd_launcher $argv[1] -I -S $argv[2]

function __agentlearnd_attach -a wanted
    # After start-up, a second shell would lose this one's state.
    LC_ALL=C status stack-trace | string match -q '*during startup*'; or set wanted late
    set -l answer
    set -l program (status fish-path)
    $__agentlearnd_launcher attach $fish_pid $wanted "$LC_CTYPE" $program <&2 2>/dev/null | while read -l line
        switch $line
            case relay
                # This shell is still the one that the terminal knows. It goes where the inner one goes, unheard.
                set answer relay
                block --global
                function __agentlearnd_outlast -s INT -s QUIT -s USR1 -s USR2
                end
            case '/*'
                builtin cd $line 2>/dev/null
            case 'AGENTLEARND_*'
                set -gx (string split -m1 = $line)
            case '' # The relay asks whether we are running.
            case '*'
                set answer $line
        end
    end
    switch "$answer"
        case relay
            functions -e __agentlearnd_outlast
            block --erase
            $__agentlearnd_launcher recover $fish_pid <&2 2>/dev/null; or stty sane <&2
            printf '\e[?1049l\nagentlearnd: the relay was killed; this is a new shell\n' >&2
            __agentlearnd_attach killed
        case direct inside
            true
        case ''
            false
        case '*'
            exec /bin/sh -c "exit $answer"
    end
end

if not test $input = "$AGENTLEARND_TTY" -a -p "$AGENTLEARND_CHANNEL"
    and not __agentlearnd_attach $argv[3]
    __agentlearnd_off
    return 0
end
set -gx AGENTLEARND_SHELL fish
set -gx AGENTLEARND_PID $fish_pid
set -gx AGENTLEARND_LINES 0
# Copies, so that the hooks outlast a user who clears the environment.
test $AGENTLEARND_MODE = relay; and set -g __agentlearnd_relay
set -g __agentlearnd_session $AGENTLEARND_SESSION
set -g __agentlearnd_channel $AGENTLEARND_CHANNEL
set -g __agentlearnd_inbox $AGENTLEARND_INBOX

# The relay names the exports that are too large to report. Empty locals then keep them out of the listing.
function __agentlearnd_hide
    set -ga __agentlearnd_hidden $argv
end

# A stopped helper would let the FIFO fill, and block the shell. `kill` is no builtin, so /proc is asked first.
function __agentlearnd_wake_helper
    set -l helper (string split -f1 -- - $__agentlearnd_session)
    if string match -q '/proc/*' $__agentlearnd_channel
        read -l stat </proc/$helper/stat
        string match -q '*) T *' -- $stat; or return 0
    end
    command kill -CONT $helper 2>/dev/null
end

function __agentlearnd_hint -a key
    test -x $__agentlearnd_launcher[1]; and $__agentlearnd_launcher hint $key >/dev/tty 2>/dev/null
end

# __agentlearnd_send NUMBER KIND FIELD...: a record and its mark. A command substitution costs more than all of it.
function __agentlearnd_send -a number kind
    # A redirection would create a missing file, and wait for a dead reader. A path in /proc goes when its reader does.
    test -p $__agentlearnd_channel; or return
    set -q __agentlearnd_relay; or __agentlearnd_wake_helper; or return
    set -l uptime # No builtin tells the time.
    test -r /proc/uptime; and read uptime </proc/uptime
    set -l fields "<$__agentlearnd_session" shell=fish key=$fish_pid.$number cwd=$PWD "uptime=$uptime" kind=$kind $argv[3..]
    if test $kind = start
        printf '%s\0' $fields "$__agentlearnd_session>" >>$__agentlearnd_channel
    else
        for name in $__agentlearnd_hidden
            set -fu $name
        end
        begin
            printf '%s\0' $fields
            echo -n exports=
            set -xL
            printf '\0%s>\0' $__agentlearnd_session
        end >>$__agentlearnd_channel
    end
    not set -q __agentlearnd_relay
    or printf '\e]7770;%s;%s\a' $__agentlearnd_session $fish_pid.$number >/dev/tty
end

function __agentlearnd_run_inbox --on-event fish_prompt
    if test -s $__agentlearnd_inbox -a -O $__agentlearnd_inbox
        read -lz code <$__agentlearnd_inbox
        true >$__agentlearnd_inbox
        eval $code
    end
end

function __agentlearnd_baseline --on-event fish_prompt
    functions -e __agentlearnd_baseline
    __agentlearnd_send 1 end first=1 "disable=$AGENTLEARND_DISABLE" "no_color=$NO_COLOR"
end

function __agentlearnd_preexec --on-event fish_preexec
    # An alias is a function whose description holds its definition. It may name another.
    set -l aliases \n
    set -l seen
    set -l names
    string match -qra -- '(?:^|[;&|\n])\s*(?<names>[\w.-]+)' $argv[1]
    while set -q names[1]
        if functions -q -- $names[1]
            set -l description (functions --details --verbose -- $names[1])[5]
            if string match -q 'alias *' -- $description; and not contains -- $description $seen
                set -a seen $description
                set aliases $aliases$description\n
                set -a names (string match -rg -- '^alias [^ =]+.([\w.-]+)' $description)
            end
        end
        set -e names[1]
    end
    set -g AGENTLEARND_LINES 1
    __agentlearnd_send s$status_generation start "text=$argv[1]" "aliases=$aliases"
end

function __agentlearnd_postexec --on-event fish_postexec
    set -l statuses $status $pipestatus
    set -l number e$status_generation
    set -g AGENTLEARND_LINES 0
    test -s $__agentlearnd_inbox; and __agentlearnd_run_inbox
    set -l waits
    not set -q __agentlearnd_relay; and string match -qv 0 $statuses; and set waits 1
    __agentlearnd_send $number end status=$statuses[1] "pipestatus=$statuses[2..]" "duration=$CMD_DURATION" \
        "waits=$waits" "disable=$AGENTLEARND_DISABLE" "no_color=$NO_COLOR"
    and set -q waits[1]
    and __agentlearnd_hint $fish_pid.$number
end
