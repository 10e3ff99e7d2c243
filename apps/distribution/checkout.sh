# What ./waybill adds in a checkout: it builds the product if that is missing or stale, and sets $home to a copy of it.
# shellcheck shell=sh disable=SC2034,SC2154

target=$root/apps/cli/target
# Every Maven build that packages waybill.jar writes this file last, whoever started it.
stamp=$target/packaged.classpath
# Brokers run from a copy of the jars in here, so that a rebuild never changes a file under one.
copies=$target/launcher
current=$copies/current
lock=$copies/lock

# Folders count too: deleting or renaming a file touches its folder.
is_built() {
    [ -f "$stamp" ] && [ -f "$target/waybill.jar" ] || return 1
    set -- "$root/pom.xml"
    for source in "$root"/*/*/pom.xml "$root"/*/*/src/main; do
        case $source in
            "$root"/tests/* | "$root"/apps/distribution/*) ;;
            *) set -- "$@" "$source" ;;
        esac
    done
    [ -z "$(find "$@" -newer "$stamp")" ]
}

is_copied() {
    [ -f "$current" ] && ! [ "$stamp" -nt "$current" ]
}

# The lock is a symbolic link to its holder's process id, so that a killed holder can be told from a busy one.
take_lock() {
    mkdir -p "$copies" 2>/dev/null && [ -w "$copies" ] || fail "a build is needed, but $target is not writable"
    until ln -s $$ "$lock" 2>/dev/null; do
        holder=$(readlink "$lock") || holder=
        if [ "$holder" != $$ ] && { [ -z "$holder" ] || kill -0 "$holder" 2>/dev/null; }; then
            sleep 1
        elif [ "$(readlink "$lock")" = "$holder" ]; then
            rm -f "$lock"
        fi
    done
    trap 'rm -f "$lock"' EXIT
    trap 'exit 1' HUP INT TERM
}

release_lock() {
    rm -f "$lock"
    trap - EXIT HUP INT TERM
}

build() {
    command -v mvn >/dev/null || fail "a build is needed, but Maven (mvn) is not on the PATH"
    if [ -t 2 ]; then
        echo "Building Waybill..." >&2
    fi
    rm -f "$stamp" "$current"
    touch "$copies/started"
    if ! (cd "$root" && mvn -q -B -T1 -Dquick -Dmaven.test.skip -pl apps/cli -am package) \
        </dev/null >"$copies/build.log" 2>&1; then
        cat "$copies/build.log" >&2
        fail "the build failed"
    fi
    # A file that was saved during the build may have been missed.
    touch -r "$copies/started" "$stamp"
}

remove_unused_copies() {
    running=$(ps -A -ww -o args= 2>/dev/null) || return 0
    for old in "$copies"/build.??????; do
        case $running in
            *"${old##*/}/waybill.jar"*) ;;
            *) rm -rf "$old" ;;
        esac
    done
}

copy() {
    rm -f "$current"
    remove_unused_copies
    home=$(mktemp -d "$copies/build.XXXXXX")
    chmod a+rx "$home"
    cp -R "$target/waybill.jar" "$target/lib" "$home"
    # The classes to share are those that the demo loads, when it logs as a broker does.
    "$java" -XX:DumpLoadedClassList="$home/lib/classes.list" -XX:TieredStopAtLevel=1 -Dwaybill.log.level=INFO \
        -jar "$home/waybill.jar" demo </dev/null >"$home/demo.log" 2>&1 || :
    share_classes demo
    echo "${home##*/}" >"$current.new"
    mv "$current.new" "$current"
}

if is_built && is_copied; then
    read -r name <"$current"
else
    take_lock
    is_built || build
    is_copied || copy
    read -r name <"$current"
    release_lock
fi

home=$copies/$name
