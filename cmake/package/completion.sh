# shellcheck shell=bash
# Bash completion for mane. It asks the program for its commands, flags and operators.
_mane() {
    local word=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | awk '/^  mane / { print $2 }')
    elif [[ $word == -* ]]; then
        choices=$("$program" "$command" --help 2>/dev/null | awk '/^  --/ { print $1 }')
    elif ((COMP_CWORD == 2)); then
        case $command in
        ops) choices=$("$program" ops 2>/dev/null | awk '{ print $1 }') ;;
        cache) choices="stats verify prune" ;;
        plugin) choices="new test" ;;
        esac
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _mane mane
