# The Conan recipe, against stand-ins for ConanCenter's packages.

export_recipe() {
  export CONAN_HOME=$work/conan
  "$CONAN" profile detect
  # Unoptimised and on one core, like the other tests.
  sed -i 's/^build_type=.*/build_type=Debug/' "$CONAN_HOME/profiles/default"
  printf '%s\n' '[conf]' tools.build:jobs=1 "tools.build:cxxflags=['-g0']" >>"$CONAN_HOME/profiles/default"
  way=(--toolchain "$work/found/conan_toolchain.cmake" -DCMAKE_BUILD_TYPE=Debug)
  "$CONAN" "$1" source --no-remote "${@:2}"
  rm -rf source
}

# export_stand_ins NAME/VERSION...
export_stand_ins() {
  for package in "$@"; do
    "$CONAN" export "$here/stand_in.py" --no-remote --name "${package%/*}" --version "${package#*/}"
  done
}

# The stand-ins wrap what CMake finds here.
prepare_components() {
  configure_source
  export FOUND_BY_CMAKE=$work/made/CMakeCache.txt
  export_recipe export
  export_stand_ins msgpack-cxx/4.1.3 cnats/3.9.1 enet/1.3.17 openssl/3.0.0 lua/5.4.4 \
    imgui/1.89.9-docking
}

conan_install() {
  rm -rf found
  "$CONAN" install --requires eventsys/2.0.0 --no-remote -g CMakeDeps -g CMakeToolchain -of found "$@"
}

run_conan_components() {
  conan_install --build missing -o=eventsys/\*:{nats,enet,lua,inspector}=True "$@"
  expect_separate_components
  run_components
}

# expect_conan_headers BUILD_DIRECTORY: the system has the same headers, so a build would also
# succeed without Conan's.
expect_conan_headers() {
  ninja -C "$1" -t deps >log
  for header in msgpack/pack.hpp nats/nats.h enet/enet.h openssl/ssl.h lua.h imgui.h; do
    grep -m 1 "$CONAN_HOME/.*/include/$header\$" log || fail "$header did not come from Conan."
  done
}

header_only=(-o 'eventsys/*:header_only=True')

way_conan_header_only() {
  export_recipe create "${header_only[@]}"
  conan_install "${header_only[@]}"
  expect_versions "$work/found"
  build_and_run
  expect_header_only hero
}

way_conan_static() {
  export_recipe create
  conan_install
  build_and_run
  log_commands hero
  expect_text -DEVENTSYS_COMPILED
  expect_text libeventsys.a
}

way_conan_choice() {
  prepare_components
  # Each option brings its own package, and wire where it needs that, and no other.
  for choice in 'nats:cnats eventsys msgpack' 'enet:OpenSSL enet eventsys msgpack'; do
    conan_install --build missing "${header_only[@]}" -o "eventsys/*:${choice%:*}=True"
    packages=$(cd found && ls | sed -En 's/(-c|C)onfig.cmake$//p' | LC_ALL=C sort | xargs)
    [[ $packages == "${choice#*:}" ]] || fail "The option ${choice%:*} brought $packages."
  done
  expect_versions "$work/found"

  # The same versions as in way_lua_choice.
  export_stand_ins lua/5.5.0 lua/5.6.0
  conan_install --build missing "${header_only[@]}" -o 'eventsys/*:lua=True' &>log
  expect_text 'lua/[>=5.4 <5.6]: lua/5.5.0'
  cat found/eventsys-*-data.cmake >log
  expect_no_text EVENTSYS_LUA_AS_CXX
  conan_install --build missing "${header_only[@]}" -o 'eventsys/*:lua=True' -o 'lua/*:compile_as_cpp=True'
  cat found/eventsys-*-data.cmake >log
  expect_text -DEVENTSYS_LUA_AS_CXX
}

way_conan_header_only_components() {
  prepare_components
  run_conan_components "${header_only[@]}"
  expect_header_only components
  expect_conan_headers built
}

way_conan_static_components() {
  prepare_components
  echo tools.cmake.cmaketoolchain:generator=Ninja >>"$CONAN_HOME/profiles/default"
  # This stand-in has no lua.hpp, so the library compiles only if it is told of the option.
  run_conan_components -o 'lua/*:compile_as_cpp=True'
  log_link components
  for component in "${!needs[@]}"; do expect_text "libeventsys-$component.a"; done
  expect_conan_headers "$(dirname "$(find "$CONAN_HOME" -name build.ninja)")"
  # A library that was compiled against another Lua is not reused.
  ! conan_install --build 'lua/*' -o=eventsys/\*:{nats,enet,lua,inspector}=True &>log ||
    fail "One binary serves both kinds of Lua."
  expect_text "Missing prebuilt package for 'eventsys/2.0.0'"
}
