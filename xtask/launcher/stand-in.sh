# shellcheck shell=sh disable=SC1090,SC2154,SC2317,SC3013,SC3028
# Starts the extension's binary. While there is none, this script answers in its place: zot
# never builds, and shows nothing until it has had `hello`.
case $0 in */*) cd "${0%/*}" || exit ;; esac

# Checksums of the sources take longer than the binary's whole start, so a stamp remembers the last
# check of a published binary. It sets $binary, and $watched to the sources, one on each line. It is
# valid while it is newer than them all, and only in this $place, since machines may share a home.
stamp=built/stamp host=${HOSTNAME-} binary=''
[ -n "$host" ] || read -r host </proc/sys/kernel/hostname
place="$version $host $PWD"
has_valid_stamp() {
    # `command` survives a damaged stamp, but in macOS's sh not a missing one.
    [ -r $stamp ] && command . ./$stamp && [ "$stamped_in" = "$place" ] || return
    [ -x "$binary" ] && [ -s "$binary" ] || return
    for path in "$binary" $watched; do [ $stamp -nt "$path" ] || return; done
}
IFS='
'
if [ "${1-}" = --serve ] && has_valid_stamp; then exec "./$binary" "$@"; fi
unset IFS

# `get_status` sets $level, and $status and $advice, which must be safe inside a JSON string.
give_up() {
    status=$1 advice=$2
    get_status() { level=error; }
}

# Where git makes no symbolic links, each is a file that holds a path and no line break.
if read -r _ <.workspace/start.sh; then
    # shellcheck disable=SC1091
    . ./.workspace/start.sh
else
    give_up 'it comes from a clone without symbolic links.' \
        'Clone with git -c core.symlinks=true, and install it again.'
fi

printf '{"type":"hello","name":"%s","version":"%s","capabilities":["commands"]}\n' "$name" "$version"
for command in $commands; do
    printf '{"type":"register_command","name":"%s","description":"%s is not built yet"}\n' "$command" "$name"
done
echo '{"type":"ready"}'

# Reports each new status. zot drops a message that comes before its screen is up, hence the pause.
(
    told='' log=/dev/null
    while sleep 1 >/dev/null; do
        get_status
        [ "$level" != error ] || { echo "$status $advice" && cat "$log"; } >&2
        if [ "$level" != "$told" ]; then
            # Any command ends zot's start-up, during which a message goes above the conversation.
            # The binary ignores a command with these arguments, should it have taken over by then.
            printf '{"type":"submit_slash","text":"/%s (pending-reply)"}\n' "${commands%% *}"
            echo '{"type":"clear_notes"}'
            printf '{"type":"notify","level":"%s","message":"%s\\n%s"}\n' "$level" "$status" "$advice"
        fi
        told=$level
        [ "$level" = info ] || break
    done
) </dev/null &
trap 'kill $! 2>/dev/null' EXIT
trap 'exit 0' PIPE TERM

while IFS= read -r frame; do
    id=${frame#*\"id\":}
    id=${id#*\"}
    id=${id%%\"*}
    # Quotes inside a JSON string are escaped, so nothing that the user typed can match.
    case $frame in
        *'"type":"shutdown"'* | *'"type": "shutdown"'*) break ;;
        *'"args":"(pending-reply)"'*) printf '{"type":"command_response","id":"%s","action":"noop"}\n' "$id" ;;
        *'"type":"command_invoked"'* | *'"type": "command_invoked"'*)
            get_status
            # An error is the one reply that every zot shows at once, but it goes above any note.
            echo '{"type":"clear_notes"}'
            printf '{"type":"command_response","id":"%s","action":"noop","error":"did not run: %s %s"}\n' \
                "$id" "$status" "$advice"
            ;;
        *'"type":"event_intercept"'*) printf '{"type":"event_intercept_response","id":"%s"}\n' "$id" ;;
    esac
done
exit 0
