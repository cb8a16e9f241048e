#!/bin/sh
# Sourced by each extension's `launch`. Replaces the process with the binary that fits these
# sources and this platform. Without one, it has cargo build one in the background, and returns
# with `get_status` defined.
#
# A binary's folder is named for its platform and the fingerprint of its sources, which is a
# checksum of them. So a binary of other sources is never found. A published one lies in `bin`, as
# in bin/linux-x86_64-1234567890/zot-copy. One that was built here lies in `built`, which git
# ignores.
# shellcheck disable=SC2154,SC2034

newline='
'

# Prints each file and folder that the binary is built from. In a publication, shared-protocol is
# one archive, so that a start has few dates to compare.
list_sources() {
    walk Cargo.toml src .workspace/Cargo.lock .workspace/Cargo.toml .workspace/shared-protocol*
}

# Prints the given paths and all that is below them, except for tests.
walk() {
    for path; do
        case $path in */tests.rs | */tests | */snapshots) continue ;; esac
        [ ! -e "$path" ] || printf '%s\n' "$path"
        [ ! -d "$path" ] || walk "$path"/*
    done
}

# Prints a checksum of the sources' names and contents.
fingerprint() (
    # Sort the files by bytes, or the fingerprint would depend on the user's language.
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
        # Require an answer. A binary that a crash left empty would run too, as an empty script.
        [ -f "$binary" ] && answer=$("./$binary" --version </dev/null) && [ -n "$answer" ] && return
    done
    return 1
}

# `assignment NAME VALUE` prints a line of shell that sets the variable, with the value quoted.
assignment() {
    value=$(printf '%s\n' "$2" | sed "s/'/'\\\\''/g") && printf "%s='%s'\n" "$1" "$value"
}

# Notes that $binary fits its sources. The stamp is described at the top of `launch`.
write_stamp() {
    draft=$stamp-$$
    mkdir -p built && {
        assignment stamped_in "$place" && assignment watched "$(list_sources)" &&
            assignment binary "$binary"
    } >"$draft" &&
        # Check again. A source that changed after `find_binary` is older than the stamp, so its
        # date would never give it away.
        [ "$(fingerprint)" = "$sources" ] && mv -f "$draft" "$stamp" && return
    rm -f "$draft"
}

# Whether the process with the id $1 is a builder, that is, one that runs `build` below. After a
# reboot a builder's id may belong to another program, so look at the command line.
is_builder() {
    { tr '\0' ' ' <"/proc/$1/cmdline" || ps -o command= -p "$1"; } 2>/dev/null |
        grep -q "launch --build $name"
}

# A builder works in `built/work-ID`, where ID is its process id.
is_building() {
    for folder in built/work-*; do
        if is_builder "${folder#*-}"; then return 0; fi
    done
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
    # The tests depend on fake-zot, which is not here, so drop the tables of dev-dependencies. For
    # each line, sed remembers the last heading (h), appends it to the line (G), deletes the line if
    # the heading names such a table (d), and otherwise takes the heading off again (s).
    without_tests='/^\[/h; G; /\n.*dev-dependencies/d; s/\n.*//'
    for crate in leaf shared-protocol shared-protocol/extension-kit; do
        sed "$without_tests" "$work/$crate/Cargo.toml" >"$work/manifest"
        mv "$work/manifest" "$work/$crate/Cargo.toml"
    done
    sed 's/^members = .*/members = ["leaf"]/' .workspace/Cargo.toml >"$work/Cargo.toml"
    # These would make cargo put its output where `build` does not look, or does not clean up.
    unset CARGO_BUILD_TARGET CARGO_BUILD_BUILD_DIR
    # Not --locked: the lock file pins every version, but also lists crates that are absent here.
    cargo build --release --manifest-path "$work/Cargo.toml" --target-dir "$work/target"
)

# Builds the binary. This runs as a process of its own, which outlives zot. `built/log` stays only
# if the build fails, which is how `get_status` knows.
build() {
    trap '' HUP
    work=built/work-$$ lock=built/lock tried=''
    trap '[ "$(readlink $lock)" != $$ ] || rm -f $lock; rm -rf "$work"' EXIT
    trap 'exit 1' INT TERM
    mkdir -p "$work"
    # Several zots that start together share one build. The lock is a link to the builder's id,
    # since making one is atomic. On a file system without links, each builds for itself.
    if holder=$(readlink $lock) && ! is_builder "$holder"; then rm -f $lock; fi
    if ! ln -s $$ $lock && [ -L $lock ]; then exit 1; fi
    exec >built/log 2>&1
    # Remove what killed builders have left.
    for folder in built/work-*; do is_builder "${folder#*-}" || rm -rf "$folder"; done
    # If the sources change during a build, build again. If they have not, the last try has failed.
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
    # Only a published binary gets a stamp. A stamp goes by dates, and git gives each file that it
    # changes a new date. Other sources may have been copied here with old dates, so their
    # fingerprint is taken at each start. That also happens where the stamp cannot be written.
    case $binary in bin/*) write_stamp 2>/dev/null ;; esac
    exec "./$binary" "$@"
fi

# See its description in `launch`.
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
    # Start the builder in the background. `$(...)` waits until that closes its standard output,
    # which is when it has taken the lock and turned to its log, or has exited because another holds
    # the lock. Without this wait, `get_status` could look before there is a builder to see.
    : "$(sh ./launch --build "$name" </dev/null 2>/dev/null &)"
fi
