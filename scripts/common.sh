# shellcheck shell=bash
# What the scripts here share. Sourcing it enters the top folder.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
umask 022

# Debian's Python, not one that pyenv or a virtual environment put first.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$PWD/tests
export SLURM_YIELD_CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/slurm-yield

say() {
    printf '== %s\n' "$*" >&2
}

# need_root WHY: says so, and sets as_root to the words that run a command as root.
need_root() {
    local name
    as_root=(env)
    ((EUID != 0)) || return 0
    say "Using sudo to $1"
    as_root=(sudo env)
    for name in PATH PYTHONPATH PYTHONDONTWRITEBYTECODE "${!SLURM_YIELD_@}"; do
        as_root+=("$name=${!name}")
    done
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        printf '%s\n' "$output" >&2
        return 1
    }
}

# apt_update WHY
apt_update() {
    need_root "$1"
    # A source that fails need not be one that we use.
    "${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 update || true
}

# install_packages GROUP...: those of scripts/packages that are missing.
install_packages() {
    local missing
    mapfile -t missing < <(comm -23 \
        <(awk -v groups=" $* " 'NF && index(groups, " " $1 " ") { print $2 }' scripts/packages |
            sort -u) \
        <(dpkg-query -Wf '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u))
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    apt_update "install them"
    quietly "${as_root[@]}" DEBIAN_FRONTEND=noninteractive \
        apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
}

# unpack_packages LIBRARY PACKAGE...: prints the folder that holds the packages' files, in the
# version of the installed LIBRARY. Installing them would enable their services.
unpack_packages() {
    local version tree staging file
    version=$(dpkg-query -Wf '${Version}' "$1")
    shift
    tree=$SLURM_YIELD_CACHE/$1-${version//:/-}
    if [[ ! -d $tree ]]; then
        say "Unpacking $* in $tree"
        mkdir -p "$SLURM_YIELD_CACHE"
        staging=$(mktemp -d "$tree.XXXXXX")
        local download=(env -C "$staging" apt-get download "${@/%/=$version}")
        if ! "${download[@]}" &>/dev/null; then
            apt_update "update the package lists" >&2
            quietly "${download[@]}" || {
                say "Debian may have replaced version $version. Try: sudo apt-get upgrade"
                return 1
            }
        fi
        for file in "$staging"/*.deb; do
            dpkg-deb -x "$file" "$staging/files" || return
        done
        # Debian gives Slurm's daemons their usual names only on installation.
        for file in "$staging"/files/usr/sbin/*-wlm; do
            [[ ! -e $file ]] || mv "$file" "${file%-wlm}"
        done
        [[ -d $tree ]] || mv -T "$staging/files" "$tree"
        rm -r "$staging"
    fi
    echo "$tree"
}

# SLURM_PREFIX names another Slurm to build against and to run.
find_slurm() {
    SLURM_YIELD_MUNGE=$(unpack_packages libmunge2 munge)/usr
    SLURM_YIELD_SLURM=${SLURM_PREFIX:-$(
        unpack_packages slurm-wlm-basic-plugins slurmd slurmctld slurm-client)/usr}
    export SLURM_YIELD_MUNGE SLURM_YIELD_SLURM
}

find_accounting() {
    SLURM_YIELD_MARIADB=$(unpack_packages libmariadb3 mariadb-server-core)/usr
    SLURM_YIELD_SLURMDBD=${SLURM_PREFIX:-$(unpack_packages slurm-wlm-mysql-plugin slurmdbd)/usr}
    export SLURM_YIELD_MARIADB SLURM_YIELD_SLURMDBD
}

# build NAME PREFIX MESON_OPTION...: builds in build/NAME and installs below build/NAME/root.
build() {
    local folder=build/$1 prefix=$2
    shift 2
    local options=("--prefix=$prefix" "-Dslurm_prefix=${SLURM_PREFIX-}" "$@")
    say "Building in $folder"
    if [[ ! -f $folder/options || $(<"$folder/options") != "${options[*]}" ]]; then
        rm -rf "$folder"
        quietly meson setup "$folder" "${options[@]}"
        echo "${options[*]}" >"$folder/options"
    fi
    rm -rf "$folder/root"
    quietly meson install -C "$folder" --destdir "$PWD/$folder/root"
    export SLURM_YIELD_PREFIX=$PWD/$folder/root$prefix
}

# Optimised and laid out as a package would be.
build_release() {
    build release /usr -Dtests=disabled
}

# guest_packages CODENAME: packages fit only the release that built them.
guest_packages() {
    local strict=DEB_CFLAGS_APPEND=-Werror root=$SLURM_YIELD_CACHE/build-$1
    if grep -qx "VERSION_CODENAME=$1" /etc/os-release; then
        env SLURM_PREFIX= $strict scripts/package "$SLURM_YIELD_PACKAGES" >/dev/null
    else
        say "Building the packages in $root"
        quietly "${as_root[@]}" $strict tests/guest/build-packages "$1" "$root" \
            "$SLURM_YIELD_PACKAGES"
    fi
}

# prepare_guest CODENAME: the image of that release of Debian, and our packages to install in it.
prepare_guest() {
    local image=
    export SLURM_YIELD_IMAGE SLURM_YIELD_PACKAGES=$PWD/build/guest-$1
    SLURM_YIELD_IMAGE=$SLURM_YIELD_CACHE/guest-$1-$(sha256sum <tests/guest/build-image | cut -c1-12)
    mkdir -p "$SLURM_YIELD_CACHE"
    need_root "build the guest's image and packages, if they are missing"
    if [[ ! -d $SLURM_YIELD_IMAGE ]]; then
        say "Building the guest's image in $SLURM_YIELD_IMAGE"
        quietly "${as_root[@]}" tests/guest/build-image "$1" "$SLURM_YIELD_IMAGE" &
        image=$!
    fi
    guest_packages "$1"
    [[ -z $image ]] || wait "$image"
}
