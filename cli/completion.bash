# Completion of rensha in Bash, and in Zsh after bashcompinit. It asks the command, so it is never out of date.
_rensha() {
    local program=${COMP_WORDS[0]/#\~/$HOME} command=${COMP_WORDS[1]} word=${COMP_WORDS[COMP_CWORD]}
    local option=${COMP_WORDS[COMP_CWORD - 1]} offers=
    [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        offers="$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --manual --version"
    elif [[ $word == -* ]]; then
        offers="$("$program" help "$command" 2>/dev/null | cut -c -30 | grep '^  -' | grep -o -- '--[a-z-]*') --help"
    elif [[ $option == --* ]]; then # a wrong choice is answered with the right ones
        offers=$("$program" "$command" "$option=" 2>&1 | sed -n "s/.* takes \([^ ]*|[^ ]*\), not ''$/\1/p" | tr '|' ' ')
    fi
    # shellcheck disable=SC2207
    COMPREPLY=($(compgen -W "$offers" -- "$word"))
}
complete -o default -F _rensha rensha
