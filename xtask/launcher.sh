# Sourced by each extension's `launch`, which sets $name, $version and $commands.
# Starts the binary that fits these sources and this platform. Without one it stands in for the
# extension while cargo builds it: zot never builds, and shows nothing until it has had `hello`.
# shellcheck shell=sh disable=SC2154

# A checksum of all that the binary is built from. Only for use in a subshell.
fingerprint() {
    LC_ALL=C
    set -- Cargo.toml .workspace/Cargo.* .workspace/shared-protocol/Cargo.toml
    for folder in src .workspace/shared-protocol/src; do
        for file in "$folder"/*.rs "$folder"/*/*.rs "$folder"/*/*/*.rs; do
            [ ! -f "$file" ] || set -- "$@" "$file"
        done
    done
    cat "$@" | cksum
}

sources=$(fingerprint)
sources=${sources%% *}
if [ "${1-}" = --fingerprint ]; then
    echo "$sources"
    exit
fi

case $(uname -sm) in
    "Linux x86_64") platform=linux-x86_64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=macos-x86_64 ;;
    "Darwin arm64") platform=macos-aarch64 ;;
    *) platform=other ;;
esac
# Android says Linux too, but has a C library of its own.
[ -z "${TERMUX_VERSION-}" ] || platform=android

# `bin` is published; `built` is made here, and git ignores it.
build=$platform-$sources
binary=built/$build/zot-$name
for candidate in "bin/$build/zot-$name" "$binary"; do
    [ ! -x "$candidate" ] || exec "./$candidate" "$@"
done

printf '{"type":"hello","name":"%s","version":"%s","capabilities":["commands"]}\n' "$name" "$version"
for command in $commands; do
    printf '{"type":"register_command","name":"%s","description":"%s is not built yet"}\n' "$command" "$name"
done
echo '{"type":"ready"}'

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
# A link to the builder's process id: making one is atomic.
lock=built/lock

# A process may linger as a zombie, which a signal would still find.
is_alive() {
    kill -0 "$1" 2>/dev/null && ! grep -qs '^State:.*Z' "/proc/$1/status"
}

is_building() {
    holder=$(readlink "$lock") && is_alive "$holder"
}

# Runs in a shell of its own, for the sake of $$, and outlives zot.
# shellcheck disable=SC2016
builder='
    name=$1 binary=$2 lock=$3 work=built/work-$$
    trap "" HUP
    ln -s $$ "$lock" 2>/dev/null || exit 0
    trap "rm -rf $work $lock" EXIT
    trap "exit 1" INT TERM
    [ ! -x "$binary" ] || exit 0
    exec >built/log 2>&1
    set -e
    rm -rf built/work-*
    mkdir -p "$work/leaf"
    cp -RL .workspace/shared-protocol .workspace/Cargo.lock "$work"
    cp -RL Cargo.toml src "$work/leaf"
    # The tests are not here, nor is the crate that they need.
    for crate in leaf shared-protocol; do
        grep -v "^fake-zot" "$work/$crate/Cargo.toml" >"$work/manifest"
        mv "$work/manifest" "$work/$crate/Cargo.toml"
    done
    sed "s/^members = .*/members = [\"leaf\"]/" .workspace/Cargo.toml >"$work/Cargo.toml"
    # Not --locked: the lock file pins every version, but also lists crates that are absent here.
    unset CARGO_BUILD_TARGET CARGO_BUILD_BUILD_DIR
    cargo build --release --manifest-path "$work/Cargo.toml" --target-dir "$work/target"
    for stale in built/*/"zot-$name"; do [ ! -f "$stale" ] || rm -rf "${stale%/*}"; done
    mkdir -p "${binary%/*}"
    mv "$work/target/release/zot-$name" "$binary"
'

# Sets $level and $state, a sentence that is safe inside JSON.
look() {
    level=error
    if [ -n "$obstacle" ]; then
        state=$obstacle
    elif is_alive "$ours" || is_building; then
        level=info state="building from source, once; it takes a minute or two"
    elif [ -x "$binary" ]; then
        level=success state="built; run /reload-ext to start it"
    else
        state="the build failed; \`zot ext logs $name\` says why.\\nFix that, then run /reload-ext to try again."
    fi
}

tell() {
    printf '{"type":"notify","level":"%s","message":"%s"}\n' "$level" "$state"
}

obstacle='' ours=''
if ! command -v cargo >/dev/null; then
    obstacle='there is no binary for this system, and no cargo to build one.\nInstall Rust (https://rustup.rs), then run /reload-ext.'
elif ! mkdir -p built || [ ! -w built ]; then
    obstacle='cannot build: the folder of this extension is read-only.\nMake it writable, then run /reload-ext.'
elif ! is_building; then
    # Only a lock whose builder is dead; another window may have taken a new one just now.
    [ ! -L "$lock" ] || is_building || rm -f "$lock"
    sh -c "$builder" sh "$name" "$binary" "$lock" </dev/null >/dev/null 2>&1 &
    ours=$!
fi

# zot drops a message that comes before its screen is up, hence the first pause.
(
    told=''
    while sleep 1 >/dev/null; do
        look
        [ "$level" = "$told" ] || tell
        told=$level
        [ "$level" = info ] || break
    done
    [ "$level" != error ] || [ -n "$obstacle" ] || cat built/log >&2
) </dev/null &
watcher=$!
trap 'kill "$watcher" 2>/dev/null' EXIT
trap 'exit 0' PIPE TERM

while IFS= read -r frame; do
    id=${frame#*\"id\":}
    id=${id#*\"}
    id=${id%%\"*}
    # Quotes inside a JSON string are escaped, so nothing that the user typed can match.
    case $frame in
        *'"type":"shutdown"'* | *'"type": "shutdown"'*) break ;;
        *'"type":"command_invoked"'* | *'"type": "command_invoked"'*)
            look
            [ "$level" = error ] || level=warn
            state="that command did not run:\\n$state"
            tell
            printf '{"type":"command_response","id":"%s","action":"noop"}\n' "$id"
            ;;
        *'"type":"event_intercept"'*) printf '{"type":"event_intercept_response","id":"%s"}\n' "$id" ;;
    esac
done
exit 0
