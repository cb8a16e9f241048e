# shellcheck shell=sh disable=SC1090,SC2154,SC2317,SC3013,SC3028
# Starts the extension's binary. While there is none, this script stands in for it: it answers zot,
# and tells the user how the build is going. It cannot simply wait for the build, because zot shows
# a blank screen until every extension has said `hello`.
#
# `cargo xtask sync` puts $name, $version and $commands above this text to make each `launch`.
case $0 in */*) cd "${0%/*}" || exit ;; esac

# The quick way first. To check that a binary fits its sources takes longer than the binary's whole
# start, so `start.sh` notes a successful check of a published binary in a stamp. That is a script
# which sets three variables:
#
#   $binary      the binary that was checked
#   $watched     its sources, one on each line
#   $stamped_in  the $place of the check, since machines of different kinds may share a home folder
#
# The stamp is valid in that place, for as long as it is newer than the binary and all its sources.
stamp=built/stamp host=${HOSTNAME-} binary=''
[ -n "$host" ] || read -r host </proc/sys/kernel/hostname
place="$version $host $PWD"
has_valid_stamp() {
    # A syntax error in a damaged stamp would end this shell, which `command` prevents. In macOS's
    # sh a missing file ends it even so, hence the test before it.
    [ -r $stamp ] && command . ./$stamp && [ "$stamped_in" = "$place" ] || return
    [ -x "$binary" ] && [ -s "$binary" ] || return
    for path in "$binary" $watched; do [ $stamp -nt "$path" ] || return; done
}
# Split $watched at line breaks only, since a path may hold spaces.
IFS='
'
if [ "${1-}" = --serve ] && has_valid_stamp; then exec "./$binary" "$@"; fi
unset IFS

# The rest of this script calls `get_status` to learn what to tell the user. That sets $level, as
# for zot's `notify`, and the sentences $status and $advice, which must be safe inside a JSON
# string. `start.sh` defines it for a build. `give_up STATUS ADVICE` defines it for when there can
# be none.
give_up() {
    status=$1 advice=$2
    get_status() { level=error; }
}

# `start.sh` replaces this process with the binary, and returns only if there is none. It is reached
# through a symbolic link. Where git cannot make links, it leaves a file with only the target's path
# and no line break, on which `read` fails.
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

# In the background, report each new status until the build has ended. The first report waits a
# second too, because zot drops a message that comes before its screen is up.
(
    told='' log=/dev/null
    while sleep 1 >/dev/null; do
        get_status
        if [ "$level" = error ]; then
            # Standard error is what `zot ext logs` shows.
            { echo "$status $advice" && cat "$log"; } >&2
        fi
        if [ "$level" != "$told" ]; then
            # During its start-up zot puts a message above the conversation, where it may be off the
            # screen. Having it run a command ends the start-up. Should the binary have taken over
            # by the time that this command arrives, it ignores one with these arguments.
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

# Answer zot's requests until it leaves.
while IFS= read -r frame; do
    # Cut the value out of "id":"VALUE".
    id=${frame#*\"id\":}
    id=${id#*\"}
    id=${id%%\"*}
    # Quotes inside a JSON string are escaped, so nothing that the user typed can match.
    case $frame in
        *'"type":"shutdown"'* | *'"type": "shutdown"'*) break ;;
        *'"args":"(pending-reply)"'*) printf '{"type":"command_response","id":"%s","action":"noop"}\n' "$id" ;;
        *'"type":"command_invoked"'* | *'"type": "command_invoked"'*)
            get_status
            # Reply with an error, which every zot paints at once. It is drawn above any earlier
            # message, so clear those, or an old status would be the last line on the screen.
            echo '{"type":"clear_notes"}'
            printf '{"type":"command_response","id":"%s","action":"noop","error":"did not run: %s %s"}\n' \
                "$id" "$status" "$advice"
            ;;
        *'"type":"event_intercept"'*) printf '{"type":"event_intercept_response","id":"%s"}\n' "$id" ;;
    esac
done
exit 0
