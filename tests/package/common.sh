# Shared by the ways. They run in a directory with a copy of the checkout in `source`, and a user's
# project in `app`, which they build in `built`.

all='wire;nats;enet;lua;inspector'
declare -A needs=([wire]=MSGPACK_NO_BOOST [nats]='MSGPACK_NO_BOOST libnats'
  [enet]='MSGPACK_NO_BOOST libenet libssl' [lua]=liblua [inspector]=libimgui)
hide_headers=(-DCMAKE_FIND_ROOT_PATH="$work/nowhere" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY)
hide_libraries=(-DCMAKE_FIND_ROOT_PATH="$work/nowhere" -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY)
way=()

fail() { echo "$*" >&2; exit 1; }

configure_source() {
  cmake -S source -B made -DEVENTSYS_BUILD_TESTS=OFF -DEVENTSYS_BUILD_EXAMPLES=OFF "$@"
}

# Configures the app with the options in `way` and these, and searches for every library anew.
reconfigure() {
  cmake -S app -B built --no-warn-unused-cli -U 'EVENTSYS_*' -U 'CMAKE_FIND_ROOT_*' \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCOMPONENTS= -DOWN= -DPARTS= -DEPILOGUE= \
    "${way[@]}" "$@"
}

build() { cmake --build built -j 1 "$@"; }
run_hero() { built/hero | grep 'answers: cell 0x00900103'; }
build_and_run() { reconfigure "$@"; build; run_hero; }

# compile_and_run ARGUMENT...: the first example, without CMake.
compile_and_run() {
  mkdir -p built
  "$CXX" -std=c++11 app/main.cpp "$@" -o built/hero
  run_hero
}

run_components() {
  build --target components
  built/components >log
  expect_text 'wire 1, enet 1, nats 1, lua 1, inspector 1'
}

# expect_text TEXT: in the file `log`, however CMake has wrapped it.
expect_text() { [[ $(tr -s ' \n' ' ' <log) == *"$1"* ]] || fail "\"$1\" is not in: $(<log)"; }
expect_no_text() { ! grep -F -- "$1" log || fail "\"$1\" should not be there."; }

# expect_refusal TEXT OPTION...
expect_refusal() {
  if reconfigure "${@:2}" &>log; then fail "This was accepted: ${*:2}"; fi
  expect_text "$1"
}

# expect_versions PREFIX: the package there suits a request for its own version or any older one.
expect_versions() {
  rm -rf versions
  cmake -S app/versions -B versions -DCMAKE_PREFIX_PATH="$1" -DCMAKE_BUILD_TYPE=Debug >log
  expect_text 'Found: any 1.0 1.1 2.0. Refused: 2.1 3.'
}

# These write to `log`: all that would build a target, and only its last step.
log_commands() { ninja -C built -t commands "$1" >log; }
log_link() { ninja -C built -t commands -s "$1" >log; }

# log_compile TARGET FILE: the command that compiles FILE on the way to TARGET.
log_compile() {
  ninja -C built -t commands "$1" | grep -E -- " -c [^ ]*/$2\$" >log || fail "$1 does not compile $2."
}

# expect_uses TARGET NAMES: of all the dependencies, its commands show just these, in sorted order.
expect_uses() {
  local uses
  uses=$(ninja -C built -t commands "$1" | sed "s|$work||g" |
    { grep -oE 'MSGPACK_NO_BOOST|lib(own_)?(nats|enet|ssl|lua|imgui)' || true; } | LC_ALL=C sort -u | xargs)
  [[ $uses == "$2" ]] || fail "$1 uses \"$uses\" in place of \"$2\"."
}

# expect_compiles TARGET PARTS: of the files in src/, it compiles just these, in sorted order.
expect_compiles() {
  local parts
  parts=$(ninja -C built -t commands "$1" | sed -n 's|.* -c .*/src/\([a-z]*\)\.cpp$|\1|p' | sort | xargs)
  [[ $parts == "$2" ]] || fail "$1 compiles \"$parts\" in place of \"$2\"."
}

expect_header_only() {
  expect_compiles "$1" ''
  log_commands "$1"
  expect_no_text EVENTSYS_COMPILED
  expect_no_text libeventsys
}

expect_separate_components() {
  reconfigure -DCOMPONENTS="$all" "$@"
  expect_uses hero ''
  for component in "${!needs[@]}"; do expect_uses "only_$component" "${needs[$component]}"; done
}

# A game's own targets are taken in place of a search, whenever it defines and names them.
expect_own_targets_in_any_order() {
  for order in before named_before after; do
    reconfigure -DCOMPONENTS="$all" -DOWN=$order
    expect_uses components 'MSGPACK_NO_BOOST libnats libown_enet libown_imgui libown_lua libown_ssl'
    [[ $1 == static ]] || continue
    for pair in enet:ENET enet:OPENSSL lua:LUA inspector:IMGUI; do
      log_compile components "src/${pair%:*}.cpp"
      expect_text "-DOWN_${pair#*:}"
    done
  done
}

# expect_causes FORMAT: configuring fails and says, for each component, which library is missing.
expect_causes() {
  cause() { printf "$format: %s was not found" "$@"; }
  local format=$1
  expect_refusal "$(cause nats msgpack-cxx)" -DCOMPONENTS="$all" "${hide_headers[@]}"
  expect_text "$(cause wire msgpack-cxx)"
  expect_text "$(cause enet msgpack-cxx)"
  expect_refusal "$(cause nats nats.c)" -DCOMPONENTS="$all" "${hide_libraries[@]}"
  expect_text "$(cause enet ENet)"
  expect_text "$(cause lua 'Lua 5.4, Lua 5.5 or LuaJIT')"
  expect_text "$(cause inspector 'Dear ImGui')"
  expect_refusal "$(cause enet 'OpenSSL 3')" -DCOMPONENTS=enet -DEVENTSYS_OPENSSL_INCLUDE_DIR="$work"
}
