#!/usr/bin/env bash
# build.sh FOLDER: builds the release from git's history into FOLDER/build, unless that is done.
# Exits with 77 where there is no such history.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

commit=bbfa7364ae4ab61dba14747280819377490a231c
folder=$1

[[ ! -f $folder/built-$commit ]] || exit 0
git cat-file -e "$commit" 2>/dev/null || exit 77
say "building the release in $folder"
mkdir -p "$folder"
git archive "$commit" | tar -x -C "$folder"
cd "$folder"
build_in build
touch "built-$commit"
