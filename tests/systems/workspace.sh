# shellcheck shell=bash
# Sourced by each check, from the top of the project.

as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# A folder that is removed at the end, unless HINDSIGHT_WORKSPACE names one to keep and use again.
work=${HINDSIGHT_WORKSPACE:-$(mktemp -d)}
mkdir -p "$work"
clean_up() {
  jobs -p | xargs --no-run-if-empty kill 2>/dev/null || true
  [ -n "${HINDSIGHT_WORKSPACE:-}" ] || "${as_root[@]}" rm -rf --one-file-system "$work"
}
trap clean_up EXIT

# from_conda_forge PREFIX ARGUMENT...
from_conda_forge() {
  if ! command -v micromamba >/dev/null; then
    echo "This check needs micromamba, the package manager for conda-forge, on PATH." >&2
    exit 2
  fi
  [ ! -f "$1/conda-meta/history" ] || return 0
  # Its --quiet would also hide why it failed.
  micromamba create --yes --override-channels --channel conda-forge --prefix "$@" &>"$work/micromamba.log" ||
    { tail "$work/micromamba.log" >&2 && exit 1; }
}
