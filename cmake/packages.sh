# shellcheck shell=bash
# install_packages NAME...: installs those Debian packages that are missing, as root or through
# sudo. Fails, and says what is missing, where it cannot.
install_packages() {
    local name missing=() as_root=()
    for name in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$name" 2>/dev/null | grep -qx installed ||
            missing+=("$name")
    done
    ((${#missing[@]})) || return 0

    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so no packages are installed." >&2
        return 1
    fi
    if ((EUID != 0)); then
        # A failed sudo is reported to the administrators, so only its likely users are prompted.
        if command -v sudo >/dev/null &&
            { [[ -t 0 && " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] || sudo -n -l &>/dev/null; }; then
            as_root=(sudo)
        else
            echo "Without root or sudo, these packages cannot be installed: ${missing[*]}" >&2
            return 1
        fi
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq || true # the lists at hand may still do
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
