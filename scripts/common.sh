# shellcheck shell=bash
# Sourced by the other scripts, which then run from the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# What Debian lacks is installed here through micromamba.
tools=${MANE_TOOLS:-$PWD/.tools}

say() {
    echo "mane: $*" >&2
}

# Installs those of the Debian packages that are missing.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        say "this is not Debian; assuming that the equivalents of these are installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    say "installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

need_build_packages() {
    need_packages gcc libc6-dev cmake ninja-build pkg-config libuv1-dev libcjson-dev libxxhash-dev \
        libwebsockets-dev libwebsockets-evlib-uv libpng-dev libjpeg-dev libtiff-dev libopenexr-dev \
        python3-dev python3-numpy
}

# The project's files that match these patterns, each ended by a zero byte.
sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

# Succeeds once $tools holds OpenUSD and ruff. Fails only for want of micromamba.
need_tools() {
    [[ -x $tools/bin/usdcat && -x $tools/bin/ruff ]] && return
    command -v micromamba >/dev/null || return 1
    say "installing OpenUSD and ruff from conda-forge into $tools"
    micromamba create -q -y -p "$tools" -c conda-forge openusd=25 ruff=0.16 numpy jsonschema >&2 ||
        exit
}

# Prints the prefix of an OpenUSD with headers: the one on PATH, or else our own.
openusd_root() {
    local usdcat
    if usdcat=$(command -v usdcat) && [[ -d ${usdcat%/bin/*}/include/pxr ]]; then
        echo "${usdcat%/bin/*}"
    else
        need_tools && echo "$tools"
    fi
}

# Blender 4.5 LTS as a module, which is built for Debian 12's Python 3.11.
bpy=$PWD/build/bpy

# Installs it in the background, unless MANE_BPY_PYTHON names a Python that has it.
fetch_blender() {
    [[ ! -v MANE_BPY_PYTHON && ! -v fetching_blender && ! -f $bpy/installed ]] || return 0
    need_packages python3-venv libx11-6 libxext6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1
    say "installing Blender from PyPI into $bpy"
    /usr/bin/python3 -m venv "$bpy" && "$bpy/bin/pip" install --quiet --no-compile 'bpy~=4.5.0' &&
        touch "$bpy/installed" &
    fetching_blender=$!
}

need_blender() {
    fetch_blender
    [[ ! -v fetching_blender ]] || wait "$fetching_blender"
    export MANE_BPY_PYTHON=${MANE_BPY_PYTHON:-$bpy/bin/python}
}

# Prints the path of the add-on's zip, which it makes of build/.
pack_blender() {
    need_packages patchelf
    PYTHONPATH=python /usr/bin/python3 -B hosts/blender/pack.py build
}

# test_blender [NAME]...: installs that zip in Blender, and runs tests/blender or those named.
test_blender() {
    if [[ ! -v MANE_BPY_PYTHON && ! -v fetching_blender && ! -f $bpy/installed ]]; then
        skip "the Blender add-on needs Blender, which scripts/blender --test installs"
        return
    fi
    need_blender
    local zip
    zip=$(pack_blender)
    MANE_ADDON=$zip env -C tests/blender "$MANE_BPY_PYTHON" -B -m unittest -v "$@"
}

# Prints a folder with ufbx.c and ufbx.h. They come from the Rust crate, in which their author
# publishes them; no Rust is compiled.
ufbx_root() {
    local version=0.11.5 folder sums
    folder=$PWD/build-ufbx/$version
    sums="4a956c26a708e40d82ecb0aeaee54da709d5ba7c144c9642174970059bda7e1d vendor/ufbx/ufbx/ufbx.c
f787be529af577efc04f3e3e735844a08556718dbb613d1211c2b313d72895dc vendor/ufbx/ufbx/ufbx.h"
    if [[ ! -f $folder/vendor/ufbx/ufbx/ufbx.c ]]; then
        command -v cargo >/dev/null || need_packages cargo
        say "fetching ufbx with cargo into $folder"
        mkdir -p "$folder"
        printf '%s\n' '[package]' 'name = "fetch"' 'version = "0.0.0"' '[lib]' 'path = "none.rs"' \
            '[workspace]' '[dependencies]' "ufbx = \"=$version\"" >"$folder/Cargo.toml"
        (cd "$folder" && cargo vendor --quiet >/dev/null) || return
    fi
    (cd "$folder" && sha256sum --check --quiet <<<"$sums" >&2) && echo "$folder/vendor/ufbx/ufbx"
}

# Runs a script of viewer/package.json, first installing Node and the locked packages if need be.
viewer_script() {
    command -v node >/dev/null || need_packages nodejs
    command -v npm >/dev/null || need_packages npm
    local installed=viewer/node_modules/.installed-lock.json
    if ! cmp -s viewer/package-lock.json "$installed"; then
        say "installing the viewer's packages from npm"
        npm --prefix viewer ci --ignore-scripts --loglevel=error >&2
        cp viewer/package-lock.json "$installed"
    fi
    npm --prefix viewer run --silent "$1" >&2
}

# A check that cannot run is skipped, except in CI, which runs them all.
skip() {
    say "SKIPPED: $*"
    [[ -z ${CI:-} ]] || exit 1
}

# build_in FOLDER [CMAKE_ARGUMENT...]
build_in() {
    local folder=$1 generator=()
    shift
    [[ -f $folder/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake -S . -B "$folder" "${generator[@]}" --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)" >&2
}
