#!/bin/bash
# Prints the accuracy figures of docs/matching.md.
#
#     benches/accuracy.sh FOLDER [PROFILE...]
#
# FOLDER has a folder for each labelled set, holding `records.*` in MARC 21 and tables of labels,
# `*.tsv`. A table with "work" in its name is about works. BIBPIPE names the binary to measure.
set -euo pipefail
sets=$(realpath "${1:?name the folder of labelled sets}")
shift
profiles=("${@:-default}")
bibpipe=${BIBPIPE:-$(dirname "$0")/../target/release/bibpipe}
unset BIBPIPE_DATABASE
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for set in "$sets"/*/; do
    site=$scratch/$(basename "$set")
    mkdir -p "$site/pipes"
    ln -s "$set" "$site/in"
    printf '%s\n' 'harvest: {method: copy, directory: in, files: "records.*"}' \
        'normalization: marc21' >"$site/pipes/labelled.yaml"
    for profile in "${profiles[@]}"; do
        echo "matching: $profile" >"$site/bibpipe.yaml"
        "$bibpipe" --site "$site" run labelled >"$site/log" 2>&1 || { cat "$site/log"; exit 1; }
        for labels in "$set"*.tsv; do
            [[ $(basename "$labels") == *work* ]] && level=(--works) || level=()
            printf '%-8s %-24s ' "$profile" "${labels#"$sets"/}"
            "$bibpipe" --site "$site" evaluate "$labels" --limit 0 "${level[@]}" | paste -s -d ' '
        done
    done
done
