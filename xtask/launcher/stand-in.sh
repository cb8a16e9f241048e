# shellcheck shell=sh disable=SC2154,SC2317
# Starts the extension's binary. While there is none, this script answers in its place: zot
# never builds, and shows nothing until it has had `hello`.
case $0 in */*) cd "${0%/*}" || exit ;; esac

# `get_status` sets $level, and $status and $advice, which must be safe inside a JSON string.
give_up() {
    status=$1 advice=$2
    get_status() { level=error; }
}

# Where git makes no symbolic links, each is a file that holds a path and no line break.
if read -r _ <.workspace/start.sh; then
    # shellcheck source=/dev/null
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
        *'"type":"command_invoked"'* | *'"type": "command_invoked"'*)
            get_status
            # An error is the one reply that every zot shows at once, below the conversation.
            printf '{"type":"command_response","id":"%s","action":"noop","error":"did not run: %s %s"}\n' \
                "$id" "$status" "$advice"
            ;;
        *'"type":"event_intercept"'*) printf '{"type":"event_intercept_response","id":"%s"}\n' "$id" ;;
    esac
done
exit 0
