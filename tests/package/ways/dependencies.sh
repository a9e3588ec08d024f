# Made-up installations and targets, laid out like the real ones. Only the choice is tested, so
# nothing is built with them.

# make_files FILE...
make_files() { dirname "$@" | xargs mkdir -p; touch "$@"; }

# make_lua PREFIX LIBRARY DEFINITION: lua.h has that line.
make_lua() {
  make_files "$1"/include/lua.h "$1/lib/$2"
  echo "#define $3" >"$1"/include/lua.h
}

# choose COMPONENT PREFIXES OPTION...: leaves the command that links that component in `log`.
choose() {
  reconfigure -DCOMPONENTS="$1" -DCMAKE_PREFIX_PATH="$work/static;$2" "${@:3}"
  log_link "only_$1"
}

# with_own COMPONENT OPTION...: the app ends with the CMake code on the standard input.
with_own() {
  cat >own.cmake
  choose "$1" '' -DEPILOGUE="$work/own.cmake" "${@:2}"
}

# expect_flag COMPONENT yes|no FLAG: for the component's source and for its user's alike.
expect_flag() {
  for file in "src/$1.cpp" components.cpp; do
    log_compile "only_$1" "$file"
    if [[ $2 == yes ]]; then expect_text "$3"; else expect_no_text "$3"; fi
  done
}

way_nats_choice() {
  take_packages
  make_files {archive,headers}/include/nats/nats.h archive/lib/libnats_static.a shared/lib/libnats.so.3.4.1
  ln -s libnats.so.3.4.1 shared/lib/libnats.so
  echo '#define NATS_VERSION_STRING  "3.13.0"' | tee {archive,headers}/include/nats/version.h
  choose nats "$work/shared;$work/archive"
  expect_text "$work/archive/lib/libnats_static.a"
  choose nats '' -DEVENTSYS_NATS_LIBRARY="$work/archive/lib/libnats_static.a"
  expect_flag nats yes "$work/archive/include"
  # One version's headers are not paired with another's library.
  expect_refusal 'eventsys::nats is left out' -DCOMPONENTS=nats \
    -DCMAKE_PREFIX_PATH="$work/static;$work/shared;$work/headers"
}

way_enet_choice() {
  take_packages
  make_files enet/include/enet/enet.h enet/lib/static/libenet.a enet/host.cpp
  choose enet "$work/enet"
  expect_text "$work/enet/lib/static/libenet.a"

  # As in ENet 1.3.18.
  printf '%s\n' 'include_directories(include)' 'add_library(enet STATIC host.cpp)' >enet/CMakeLists.txt
  with_own enet <<<"add_subdirectory($work/enet enet)
    set(EVENTSYS_ENET_TARGET enet)"
  expect_flag enet yes "$work/enet/include"
}

way_openssl_choice() {
  take_packages
  make_files ssl/include/openssl/{ssl,core}.h ssl/lib/lib{ssl,crypto}.a
  make_files old/include/openssl/ssl.h old/lib/lib{ssl,crypto}.a
  choose enet "$work/old" -DOPENSSL_ROOT_DIR="$work/ssl"
  expect_text "$work/ssl/lib/libssl.a $work/ssl/lib/libcrypto.a"

  # The game's own search decides, also if it comes later.
  with_own enet <<<"set(OPENSSL_ROOT_DIR $work/ssl)
    find_package(OpenSSL)"
  expect_flag enet yes "$work/ssl/include"
}

way_imgui_choice() {
  take_packages
  make_files {both,debug}/include/imgui.h both/lib/libimgui.a both/debug/lib/libimguid.a debug/lib/libimguid.a
  choose inspector "$work/both" -DCMAKE_BUILD_TYPE=Debug
  expect_text "$work/both/debug/lib/libimguid.a"
  expect_no_text libimgui.a
  choose inspector "$work/both" -DCMAKE_BUILD_TYPE=Release
  expect_text "$work/both/lib/libimgui.a"
  expect_no_text libimguid.a
  # The only build beside the headers comes before the system's.
  choose inspector "$work/debug" -DCMAKE_BUILD_TYPE=Release
  expect_text "$work/debug/lib/libimguid.a"
  choose inspector "$work/both" -DCMAKE_BUILD_TYPE=Debug -DEVENTSYS_IMGUI_LIBRARY="$work/both/lib/libimgui.a"
  expect_no_text libimguid.a
}

# The same versions as in way_conan_choice.
way_lua_choice() {
  take_packages
  make_lua 3 liblua.a 'LUA_VERSION_NUM 503'
  make_lua 4 liblua.a 'LUA_VERSION_NUM 504'
  make_lua 5 liblua5.5.a 'LUA_VERSION_MINOR_N 5'
  make_lua 6 liblua.a 'LUA_VERSION_MINOR_N 6'
  for minor in 4 5; do
    choose lua "$work/$minor"
    expect_text "$work/$minor/lib/liblua"
  done
  for minor in 3 6; do
    expect_refusal 'LuaJIT was not found' -DCOMPONENTS=lua -DCMAKE_PREFIX_PATH="$work/static;$work/$minor" \
      -DEVENTSYS_LUAJIT_INCLUDE_DIR="$work/nowhere"
  done
}

way_lua_linkage() {
  take_packages
  local macro=-DEVENTSYS_LUA_AS_CXX
  # Only the symbols tell: the first of these has C linkage, as Debian's has.
  make_lua named liblua5.4-c++.a 'LUA_VERSION_NUM 504'
  make_lua mangled liblua-c++.a 'LUA_VERSION_NUM 504'
  echo 'struct lua_State; int lua_gettop(lua_State*) { return 0; }' >lapi.c
  "$CXX" -xc++ -c lapi.c
  rm mangled/lib/liblua-c++.a
  ar rc mangled/lib/liblua-c++.a lapi.o
  choose lua "$work/named"
  expect_flag lua no $macro
  choose lua "$work/named" -DEVENTSYS_LUA_AS_CXX=ON
  expect_flag lua yes $macro
  choose lua "$work/mangled"
  expect_flag lua yes $macro
  choose lua "$work/mangled" -DEVENTSYS_LUA_AS_CXX=OFF
  expect_flag lua no $macro
  # The game's own Lua decides, and not one that was found before it was named.
  choose lua "$work/mangled" -DOWN=after
  expect_flag lua no $macro

  with_own lua <<<"add_library(file STATIC IMPORTED)
    set_property(TARGET file PROPERTY IMPORTED_LOCATION $work/mangled/lib/liblua-c++.a)
    add_library(wrapper INTERFACE)
    target_link_libraries(wrapper INTERFACE \$<\$<BOOL:1>:file>)
    set(EVENTSYS_LUA_TARGET wrapper)"
  expect_flag lua yes $macro

  make_files lua/{lapi.c,lapi.cpp,bindings.cpp}
  own_lua() {
    printf '%s\n' "${@:2}" >lua/CMakeLists.txt
    with_own lua <<<"add_subdirectory($work/lua lua)
      set(EVENTSYS_LUA_TARGET lua)"
    expect_flag lua "$1" $macro
  }
  own_lua no 'add_library(lua lapi.c bindings.cpp)'
  own_lua yes 'add_library(lua lapi.cpp)'
  own_lua yes 'add_library(lua lapi.c bindings.cpp)' 'target_compile_options(lua PRIVATE -x c++)'
  own_lua yes 'add_library(lua lapi.c)' 'set_source_files_properties(lapi.c PROPERTIES LANGUAGE CXX)'

  choose lua '' -Ueventsys_DIR -DCMAKE_PREFIX_PATH="$work/header_only;$work/mangled"
  expect_header_only only_lua
  expect_text $macro
}
