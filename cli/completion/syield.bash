# shellcheck shell=bash

# The first column of the table whose first heading is $1.
_syield_column() {
    awk -v heading="$1" '!NF { inside = 0 } inside { print $1 } $1 == heading { inside = 1 }'
}

_syield_words() {
    local syield=$1 command=$2 previous=$3
    case $previous in
    --for | --last) echo 30min 1h 2h 4h 1d 1w && return ;;
    --from | --until) echo tomorrow Mon Tue Wed Thu Fri Sat Sun && return ;;
    --cancel) "$syield" reserve --list | _syield_column RESERVATION && return ;;
    *.action) echo lend share drain pause evict && return ;;
    hours.fit | power.may_sleep) echo yes no && return ;;
    power.stay_awake) echo auto always jobs never && return ;;
    pause.evict_after) echo never auto && return ;;
    set | unset) "$syield" config | _syield_column KEY | grep -vE '^(node|guest)\.' && return ;;
    esac
    case $command in
    '' | help)
        echo status pause drain share lend auto reserve eject config set unset history doctor
        echo --help --version
        ;;
    status | config | doctor) echo --json ;;
    pause | drain | share | lend) echo --for --until ;;
    reserve) echo --from --for --until --eject --mine --list --cancel --json ;;
    history) echo --last --all --json ;;
    eject) echo --yes && "$syield" status | _syield_column JOB ;;
    esac
}

_syield() {
    local command='' word
    ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
    COMPREPLY=()
    # Not compgen -W, which would expand what it is given.
    while read -r word; do
        [[ $word != "$2"* ]] || COMPREPLY+=("$word")
    done < <(_syield_words "$1" "$command" "$3" 2>/dev/null | tr ' ' '\n')
}

complete -F _syield syield
