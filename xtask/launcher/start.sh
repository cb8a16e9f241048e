#!/bin/sh
# Sourced by each extension's `launch`. Replaces the process with the binary that fits these
# sources and this platform. Without one, it has cargo build one in the background, and returns
# with `get_status` defined.
#
# A binary's folder is named for its platform and the fingerprint of its sources. It is in `bin`
# if it was published, and in `built`, which git ignores, if it was built here.
# shellcheck disable=SC2154,SC2034

newline='
'

# Prints each file and folder that the binary is built from. In a publication, shared-protocol is
# one archive, so that a start has few dates to compare.
list_sources() {
    walk Cargo.toml src .workspace/Cargo.lock .workspace/Cargo.toml .workspace/shared-protocol*
}

walk() {
    for path; do
        case $path in */tests.rs | */tests | */snapshots) continue ;; esac
        [ ! -e "$path" ] || printf '%s\n' "$path"
        [ ! -d "$path" ] || walk "$path"/*
    done
}

# Prints a checksum of the sources' names and contents.
fingerprint() (
    # So that the order is the same everywhere.
    LC_ALL=C
    IFS=$newline files=''
    for path in $(list_sources); do [ -d "$path" ] || files=$files$path$newline; done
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

assignment() {
    value=$(printf '%s\n' "$2" | sed "s/'/'\\\\''/g") && printf "%s='%s'\n" "$1" "$value"
}

# See the stamp's description at the top of `launch`.
write_stamp() {
    draft=$stamp-$$
    mkdir -p built && {
        assignment stamped_in "$place" && assignment watched "$(list_sources)" &&
            assignment binary "$binary"
    } >"$draft" &&
        # A source may have changed since `find_binary`, and so be older than the stamp.
        [ "$(fingerprint)" = "$sources" ] && mv -f "$draft" "$stamp" && return
    rm -f "$draft"
}

# A builder works in `built/work-ID`, where ID is its process id. After a reboot that id may belong
# to another program, so the command line decides.
is_builder() {
    { tr '\0' ' ' <"/proc/$1/cmdline" || ps -o command= -p "$1"; } 2>/dev/null |
        grep -q "launch --build $name"
}

is_building() {
    for folder in built/work-*; do ! is_builder "${folder#*-}" || return 0; done
    return 1
}

# Builds a copy of the sources, as a workspace of its own in $work.
compile() (
    set -e
    rm -rf "$work/leaf" "$work/shared-protocol"
    mkdir -p "$work/leaf"
    if [ -f .workspace/shared-protocol.tar ]; then
        tar -xmf .workspace/shared-protocol.tar -C "$work"
    else
        cp -RL .workspace/shared-protocol "$work"
    fi
    cp -L .workspace/Cargo.lock "$work"
    cp -RL Cargo.toml src "$work/leaf"
    # The crate that the tests need is not here. This drops each line whose table is for tests.
    without_tests='/^\[/h; G; /\n.*dev-dependencies/d; s/\n.*//'
    for crate in leaf shared-protocol shared-protocol/extension-kit; do
        sed "$without_tests" "$work/$crate/Cargo.toml" >"$work/manifest"
        mv "$work/manifest" "$work/$crate/Cargo.toml"
    done
    sed 's/^members = .*/members = ["leaf"]/' .workspace/Cargo.toml >"$work/Cargo.toml"
    unset CARGO_BUILD_TARGET CARGO_BUILD_BUILD_DIR
    # Not --locked: the lock file pins every version, but also lists crates that are absent here.
    cargo build --release --manifest-path "$work/Cargo.toml" --target-dir "$work/target"
)

# Runs as a process of its own, which outlives zot. The log stays only if the build fails.
build() {
    trap '' HUP
    work=built/work-$$ lock=built/lock tried=''
    trap '[ "$(readlink $lock)" != $$ ] || rm -f $lock; rm -rf "$work"' EXIT
    trap 'exit 1' INT TERM
    mkdir -p "$work"
    # Several zots that start together share one build. The lock is a link to the builder's id, since
    # making one is atomic. On a file system without links, each builds for itself.
    ! holder=$(readlink $lock) || is_builder "$holder" || rm -f $lock
    ln -s $$ $lock || [ ! -L $lock ] || exit
    exec >built/log 2>&1
    for folder in built/work-*; do is_builder "${folder#*-}" || rm -rf "$folder"; done
    # Sources that change meanwhile are built again.
    until find_binary; do
        [ "$sources" != "$tried" ] || exit 1
        tried=$sources
        # Not `if compile`, which would switch off the `set -e` inside it.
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
    # A stamp goes by dates, which is enough for files that git writes. Sources that were built
    # here may come by any means, so they are checked at each start, as in a read-only folder.
    case $binary in bin/*) write_stamp 2>/dev/null ;; esac
    exec "./$binary" "$@"
fi

get_status() {
    if is_building; then
        level=info status='building from source, once.' advice='It takes about a minute.'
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
