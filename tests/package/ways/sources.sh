# eventsys's sources, inside a user's build.

commit_source() {
  git -C source init -q -b main
  git -C source add .
  git -C source -c user.name=test -c user.email=test@localhost commit -qm test
}

# expect_nothing_else PARTS FLAGS: the app's build compiles only those of src/, and main.cpp with
# only those flags.
expect_nothing_else() {
  expect_compiles all "$1"
  log_commands all
  [[ $(grep ' -c ' log | grep -vc '/src/[a-z]*\.cpp$') == 1 ]] || fail "More than the app is built."
  log_compile hero main.cpp
  local flags
  flags=$({ grep -oE ' -(W|f|O|g|D|std)[^ ]*' log || true; } | xargs)
  [[ $flags == "$2" ]] || fail "The app is compiled with \"$flags\" in place of \"$2\"."
  ctest --test-dir built -N | grep 'Total Tests: 0' || fail "Tests were added."
  cmake --install built --prefix "$work/installed"
  [[ ! -e installed ]] || fail "Files were installed."
}

core='bus catalog coro fields mailbox plugin routing testing timers trace'

way_without_cmake() {
  compile_and_run -Isource/include -DEVENTSYS_COMPILED source/src/bus.cpp
}

way_subdirectory() {
  way=(-DWAY=subdirectory -DFROM="$work/source" -DCMAKE_CXX_STANDARD=11)
  build_and_run -DEVENTSYS_HEADER_ONLY=ON
  expect_nothing_else '' -std=gnu++11

  # Neither setting of the game's reaches the library.
  echo 'set_target_properties(hero PROPERTIES UNITY_BUILD OFF CXX_CLANG_TIDY "")' >plain.cmake
  reconfigure -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_CLANG_TIDY=false -DEPILOGUE="$work/plain.cmake"
  expect_nothing_else "$core" '-DEVENTSYS_COMPILED -std=gnu++11'
  for part in $core; do
    log_compile hero "src/$part.cpp"
    expect_text '-fPIC -fvisibility=hidden -fvisibility-inlines-hidden'
    expect_no_text --tidy
    if [[ $part == coro ]]; then expect_text -std=gnu++2; else expect_text -std=gnu++11; fi
  done
}

# The components are found, and could not be compiled like this.
way_subdirectory_without_exceptions() {
  build_and_run -DWAY=subdirectory -DFROM="$work/source" -DCMAKE_CXX_FLAGS='-fno-exceptions -fno-rtti'
}

way_fetch() {
  commit_source
  way=(-DWAY=fetch -DFROM="file://$work/source")
  reconfigure
  expect_nothing_else "$core" -DEVENTSYS_COMPILED
  build_and_run -DEVENTSYS_HEADER_ONLY=ON -DFETCHCONTENT_FULLY_DISCONNECTED=ON
  [[ $(ls -d built/_deps/*-src) == built/_deps/eventsys-src ]] || fail "More was downloaded."
  expect_nothing_else '' ''
}

way_fetch_components() {
  commit_source
  way=(-DWAY=fetch -DFROM="file://$work/source" -DEVENTSYS_HEADER_ONLY=ON)
  expect_separate_components
  expect_header_only components
  run_components
  way+=(-DFETCHCONTENT_FULLY_DISCONNECTED=ON)
  expect_causes 'eventsys::%s is left out'
  expect_own_targets_in_any_order header_only
}

way_subdirectory_components() {
  way=(-DWAY=subdirectory -DFROM="$work/source")
  expect_separate_components
  expect_compiles all "$core"
  expect_own_targets_in_any_order static
  # Also where the system has none of the three libraries.
  reconfigure -DCOMPONENTS='enet;lua;inspector' -DOWN=after "${hide_libraries[@]}"
  expect_uses only_enet 'MSGPACK_NO_BOOST libown_enet libown_ssl'
  expect_uses only_lua libown_lua
  expect_uses only_inspector libown_imgui
  # A target that is named but never defined matters only if its component is linked.
  reconfigure -DEVENTSYS_LUA_TARGET=game::absent
  expect_refusal game::absent -DEVENTSYS_LUA_TARGET=game::absent -DCOMPONENTS=lua
}

way_without_testing() {
  cmake -S source -B built -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON
  ctest --test-dir built -N | grep 'Total Tests: 0' || fail "Tests were added."
}

way_without_fuzzer() {
  cmake -S source -B built -DEVENTSYS_TEST_SUITES=fuzz -DEVENTSYS_BUILD_EXAMPLES=OFF \
    -DEVENTSYS_HEADER_ONLY=ON -DEVENTSYS_FUZZ_COMPILER="$(type -P false)" | grep 'Skipping the fuzzers'
  build
}
