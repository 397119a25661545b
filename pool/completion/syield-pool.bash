# shellcheck shell=bash

# `syield-pool set --help` ends with the keys.
_syield_pool_keys() {
    "$1" set --help | sed '1,/^KEY /d'
}

_syield_pool_words() {
    local pool=$1 command=$2 previous=$3 place=$4
    case $previous in
    --for) echo 30min 1h 2h 4h 1d 1w && return ;;
    --until) echo tomorrow Mon Tue Wed Thu Fri Sat Sun && return ;;
    *.action) echo lend share drain pause evict && return ;;
    hours.fit) echo yes no && return ;;
    esac
    case $command:$place in
    :* | help:1)
        echo status set unset hold release why move generate check run --config --help --version
        ;;
    status:1 | set:1 | unset:1 | hold:1 | release:1) sinfo --noheader --Node --format='%N %R' ;;&
    set:2 | unset:2) _syield_pool_keys "$pool" ;;
    why:1 | move:1) squeue --noheader --me --states=running,suspended --format=%i ;;&
    status:*) echo --json --week ;;
    hold:*) echo --for --until ;;
    generate:*) echo --out ;;
    move:*) echo --yes ;;
    esac
}

_syield_pool() {
    local word first=1
    COMPREPLY=()
    if [[ $3 == --config || $3 == --out ]]; then
        compopt -o default 2>/dev/null
        return
    fi
    [[ ${COMP_WORDS[1]} != --config ]] || first=3
    local command=${COMP_WORDS[first]} place=$((COMP_CWORD - first))
    ((place > 0)) || command=''
    # Not compgen -W, which would expand what it is given.
    while read -r word; do
        [[ -z $word || $word != "$2"* ]] || COMPREPLY+=("$word")
    done < <(_syield_pool_words "$1" "$command" "$3" "$place" 2>/dev/null | tr ' ' '\n' | sort -u)
}

complete -F _syield_pool syield-pool
