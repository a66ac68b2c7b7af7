# Builds the example in the current folder, and gives its `run` script the means to record it live.
# shellcheck shell=bash
PATH=$PATH:$PWD/../../build/release/bin
example=$(basename "$PWD")

[ -d node_modules ] || npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --silent
npm run --silent build

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$work"' EXIT

# start_recorder LOG
start_recorder() {
  mkfifo "$work/endpoint"
  hindsight record --log "$1" --listen 'tcp://127.0.0.1:*' >"$work/endpoint" &
  read -r _ _ endpoint <"$work/endpoint"
}

publish() { hindsight publish --follow - --to "$endpoint" --as-match "$example-$1" --timeout 60 >/dev/null; }

# play VARIANT: runs the server and the client to their end, as one match. Several may be played at once.
play() (
  trap 'jobs -p | xargs -r kill' EXIT
  mkfifo "$work/$1.port"
  node "dist/$example/server.js" "$work/$1.port" "$1" | publish "$1" &
  read -r -t 60 port <>"$work/$1.port"
  node "dist/$example/client.js" "$1" "$port" | publish "$1"
  wait $!
)
