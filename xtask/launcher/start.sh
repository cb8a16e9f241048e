# shellcheck shell=sh
# Sourced by each extension's `launch`. Replaces the process with the binary that fits these
# sources and this platform. Without one, it has cargo build one in the background, and returns
# with `get_status` defined.
#
# A binary's folder is named for its platform and the fingerprint of its sources. It is in `bin`
# if it was published, and in `built`, which git ignores, if it was built here.
# shellcheck disable=SC2154,SC2034

# Runs the function $1 on each file and folder that the binary is built from, until it fails.
each_source() {
    visit=$1
    walk Cargo.toml src .workspace/Cargo.lock .workspace/Cargo.toml .workspace/shared-protocol
}

walk() {
    for path; do
        case $path in
            */tests.rs | */tests | */snapshots) ;;
            *.rs) "$visit" "$path" || return ;;
            *) "$visit" "$path" && { [ ! -d "$path" ] || walk "$path"/*; } || return ;;
        esac
    done
}

is_unchanged() {
    # shellcheck disable=SC3013
    [ "$stamp" -nt "$1" ]
}

# The usual start runs no other program, since each would take as long as the binary itself.
# A stamp names the binary that was last found to fit, and holds until a source changes.
# Machines may share a home folder, so each kind has its own. bash, macOS's sh, sets HOSTTYPE.
# shellcheck disable=SC3028
machine=${HOSTTYPE-}
[ -n "$machine" ] || read -r machine 2>/dev/null </proc/sys/kernel/arch || machine=$(uname -m)
stamp=built/stamp-$machine
if [ "${1-}" = --serve ] && read -r binary owner 2>/dev/null <"$stamp" &&
    [ "$owner" = "$version $PWD" ] && [ -x "$binary" ] && [ -s "$binary" ] &&
    is_unchanged "$binary" && each_source is_unchanged; then
    exec "./$binary" "$@"
fi

add_file() {
    [ ! -f "$1" ] || files=$files$1$IFS
}

# Prints a checksum of the sources' names and contents.
fingerprint() (
    # Names are in the same order everywhere, and only a line break separates them.
    LC_ALL=C files='' IFS='
'
    each_source add_file
    set -f
    # shellcheck disable=SC2086
    sums=$(cksum $files </dev/null) && sum=$(printf '%s\n' "$sums" | cksum) && echo "${sum%% *}"
)

case $(uname -sm) in
    "Linux x86_64") platform=linux-x86_64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=macos-x86_64 ;;
    "Darwin arm64") platform=macos-aarch64 ;;
    *) platform=other ;;
esac
# Android says Linux too, but has a C library of its own.
[ -z "${TERMUX_VERSION-}" ] || platform=android

# Sets $sources to the fingerprint, and $binary to a binary of those sources that runs here.
find_binary() {
    sources=$(fingerprint) || return
    for binary in "bin/$platform-$sources/zot-$name" "built/$platform-$sources/zot-$name"; do
        # An empty file runs too, as a script that prints nothing.
        [ -f "$binary" ] && answer=$("./$binary" --version </dev/null) && [ -n "$answer" ] && return
    done
    return 1
}

# The second fingerprint notices a change that came before the stamp, but after the first.
write_stamp() {
    mkdir -p built && printf '%s\n' "$binary $version $PWD" >"$stamp-$$" &&
        [ "$(fingerprint)" = "$sources" ] && mv -f "$stamp-$$" "$stamp" && return
    rm -f "$stamp-$$"
}

# A link to the builder's process id: making one is atomic.
lock=built/lock

# After a reboot the id may belong to another program, so the command line decides.
is_builder() {
    { tr '\0' ' ' <"/proc/$1/cmdline" || ps -o command= -p "$1"; } 2>/dev/null |
        grep -q "launch --build $name"
}

is_building() {
    holder=$(readlink "$lock") && is_builder "$holder"
}

# Builds a copy of the sources, as a workspace of its own in $work.
compile() (
    set -e
    rm -rf "$work/leaf" "$work/shared-protocol"
    mkdir -p "$work/leaf"
    cp -RL .workspace/shared-protocol .workspace/Cargo.lock "$work"
    cp -RL src "$work/leaf"
    # The crate that the tests need is not here. This drops each line whose table is for tests.
    without_tests='/^\[/h; G; /\n.*dev-dependencies/d; s/\n.*//'
    sed "$without_tests" Cargo.toml >"$work/leaf/Cargo.toml"
    sed "$without_tests" .workspace/shared-protocol/Cargo.toml >"$work/shared-protocol/Cargo.toml"
    sed 's/^members = .*/members = ["leaf"]/' .workspace/Cargo.toml >"$work/Cargo.toml"
    unset CARGO_BUILD_TARGET CARGO_BUILD_BUILD_DIR
    # Not --locked: the lock file pins every version, but also lists crates that are absent here.
    cargo build --release --manifest-path "$work/Cargo.toml" --target-dir "$work/target"
)

# Runs as a process of its own, which outlives zot. The log stays only if the build fails.
build() {
    trap '' HUP
    ! holder=$(readlink "$lock") || is_builder "$holder" || rm -f "$lock"
    ln -s $$ "$lock" || exit
    work=built/work-$$ tried=''
    trap 'rm -rf "$work"; [ "$(readlink "$lock")" != $$ ] || rm -f "$lock"' EXIT
    trap 'exit 1' INT TERM
    exec >built/log 2>&1
    for other in built/work-*; do is_builder "${other#*-}" || rm -rf "$other"; done
    # Sources that change meanwhile are built again.
    until find_binary; do
        [ "$sources" != "$tried" ] || exit 1
        tried=$sources
        # Not a condition, where `set -e` would have no effect.
        compile
        # shellcheck disable=SC2181
        if [ $? = 0 ] && [ "$(fingerprint)" = "$tried" ]; then
            rm -rf "built/$platform"-*
            mkdir "${binary%/*}" && mv "$work/target/release/zot-$name" "$binary"
        fi
    done
    rm -f built/log
}

case ${1-} in
    --fingerprint) fingerprint; exit ;;
    --build) build; exit ;;
esac

if find_binary; then
    # In a read-only folder there is no stamp, and each start checks the sources.
    write_stamp 2>/dev/null
    exec "./$binary" "$@"
fi

get_status() {
    if is_building; then
        level=info status='building from source, once.' advice='It takes a few minutes.'
    elif find_binary; then
        level=success status='built.' advice='Run /reload-ext to start it.'
    elif [ -e built/log ]; then
        level=error status="the build failed; \`zot ext logs $name\` says why." log=built/log
        advice='Fix that, then run /reload-ext.'
    else
        level=error status='these sources are not built.' advice='Run /reload-ext to build them.'
    fi
}

PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
if ! command -v cksum >/dev/null; then
    give_up 'the program cksum is missing.' 'Install coreutils, then run /reload-ext.'
elif [ -z "$sources" ]; then
    give_up 'its source files cannot be read.' 'Remove the extension and install it again.'
elif ! command -v cargo >/dev/null; then
    give_up 'there is no binary for this system, and no cargo to build one.' \
        'Install Rust (https://rustup.rs), then run /reload-ext.'
elif ! mkdir -p built || [ ! -w built ]; then
    give_up 'it cannot be built in a read-only folder.' 'Make it writable, then run /reload-ext.'
else
    # This waits until the builder has the lock and turns to its log, or has left it to another.
    : "$(sh ./launch --build "$name" </dev/null 2>/dev/null &)"
fi
