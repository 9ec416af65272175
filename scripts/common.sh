# shellcheck shell=bash
# Sourced by the scripts. It moves to the top of the source tree.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

fabric_packages=(libfabric-bin openmpi-bin netpipe-openmpi)
test_packages=(check libssl-dev libibverbs-dev librdmacm-dev libfabric-dev "${fabric_packages[@]}" libopenmpi-dev)
# For the tests of cci-run, with the libraries of what unpack_servers fetches.
run_packages=(python3 curl libevent-dev libiperf0 libsasl2-2 libjemalloc2 liblzf1 libatomic1)
test_packages+=("${run_packages[@]}" binutils man-db mandoc)
((EUID != 0)) || test_packages+=(iproute2 nftables ethtool)
# shellcheck disable=SC2034 # The scripts use it.
guest_packages=(qemu-system-x86 busybox-static kmod iproute2 ibverbs-providers binutils xz-utils)
# The libraries are for the headers that the tests and benchmarks include.
# shellcheck disable=SC2034 # The scripts use it.
lint_packages=(git clang-format clang-tidy shellcheck check libssl-dev libzmq3-dev libenet-dev
	libopenmpi-dev libucx-dev)

are_installed() {
	local package

	for package; do
		dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
			grep -x installed >/dev/null || return 1
	done
}

# install_missing PACKAGE...: installs those that are absent, and the ones that every build needs.
install_missing() {
	local wanted=(gcc libc6-dev meson ninja-build pkgconf libev-dev "$@")
	local missing=() as_root=() package

	if ! command -v dpkg-query >/dev/null; then
		echo "This is not Debian, so install the equivalents of: ${wanted[*]}" >&2
		return
	fi
	for package in "${wanted[@]}"; do
		are_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	echo "Installing ${missing[*]}"
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# unpack_servers: puts the servers for cci-run into build-servers/, unless they are installed.
# Installing them would start daemons, and nginx would listen on every address.
unpack_servers() {
	local servers=(redis-server redis-tools memcached nginx iperf3) download archive as_root=()

	if [[ -d build-servers ]] || ! command -v dpkg-query >/dev/null ||
		are_installed "${servers[@]}"; then
		return 0
	fi
	echo "Unpacking ${servers[*]} into build-servers/"
	rm -rf build-servers.new
	mkdir build-servers.new
	download=(env --chdir build-servers.new apt-get download -qq "${servers[@]}")
	if ! "${download[@]}"; then
		echo "Trying again with apt's lists brought up to date"
		((EUID == 0)) || as_root=(sudo)
		"${as_root[@]}" apt-get update -qq
		"${download[@]}"
	fi
	for archive in build-servers.new/*.deb; do
		dpkg-deb --extract "$archive" build-servers.new
		rm "$archive"
	done
	mv build-servers.new build-servers
}

# prepare_guest rxe|siw: fetches the kernel for tests/rdma-guest, unless that has been done.
prepare_guest() {
	local prepare=(tests/rdma-guest) as_root=()

	[[ $1 == rxe ]] || prepare+=("--$1")
	"${prepare[@]}" && return
	echo "Trying again with apt's lists brought up to date"
	((EUID == 0)) || as_root=(sudo)
	"${as_root[@]}" apt-get update -qq
	"${prepare[@]}"
}

# configure DIRECTORY OPTION...: sets a build directory up, or changes the options of an old one.
# An old one looks for its optional libraries again, since they may have been installed meanwhile.
configure() {
	if [[ -f $1/build.ninja ]]; then
		meson setup --reconfigure "$@"
	else
		meson setup "$@"
	fi
}

# compile DIRECTORY: builds it, with a progress line on a terminal and only diagnostics elsewhere.
compile() {
	if [[ -t 1 ]]; then
		ninja -C "$1"
	else
		NINJA_STATUS='[step] ' ninja -C "$1" | sed '/^\[step\] /d'
	fi
}
