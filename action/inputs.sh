# shellcheck shell=bash
# Turns the inputs of action.yml into arguments. Their text is never run.

arguments=()

# add_flags FLAG LINES
add_flags() {
    local line
    while read -r line; do
        line=${line%$'\r'}
        if [[ -n $line ]]; then
            arguments+=("$1=$line")
        fi
    done <<< "$2"
}

# add_files LINES. A pattern that matches nothing stays, for stepwatch to report.
add_files() {
    local line path paths
    while read -r line; do
        line=${line%$'\r'}
        if [[ -e $line ]]; then
            paths=("$line")
        elif [[ -n $line ]]; then
            # Expands the pattern, and with no separators splits nothing.
            IFS=
            # shellcheck disable=SC2206
            paths=($line)
            unset IFS
        else
            continue
        fi
        for path in "${paths[@]}"; do
            arguments+=("${path/#-/./-}")
        done
    done <<< "$1"
}
