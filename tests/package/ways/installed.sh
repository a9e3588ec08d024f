# The installed package, after it has been moved and its sources are gone.

# Makes the prefixes `static` and `header_only` in $PACKAGES, and CPack's archive of each.
way_install() {
  : "${PACKAGES:=$work/packages}"
  rm -rf "$PACKAGES"
  mkdir -p "$PACKAGES"
  # With no build type the library is optimised. These flags keep that quick.
  configure_source -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_CXX_FLAGS_RELEASE=-DAS_RELEASE
  ninja -C made -t commands eventsys >log
  expect_text -DAS_RELEASE
  for pair in static:OFF header_only:ON; do
    configure_source -DEVENTSYS_HEADER_ONLY="${pair#*:}"
    cmake --build made -j 1
    cmake --install made --prefix "$work/first"
    mv first "$PACKAGES/${pair%:*}"
    (cd made && cpack -G TGZ)
    mv made/eventsys-*.tar.gz "$PACKAGES/${pair%:*}.tar.gz"
  done
}

# Copies the packages here, and removes all else that a user could be reading by mistake.
take_packages() {
  [[ ${PACKAGES:-} ]] || way_install
  cp -r "$PACKAGES"/* .
  rm -rf source made
}

way_find_package() {
  take_packages
  way=(-DCMAKE_PREFIX_PATH="$work/static")
  for mode in static header_only; do expect_versions "$work/$mode"; done
  # A debug library beside the release one is for debug builds alone.
  cp static/lib/libeventsys{,d}.a
  sed 's/RELEASE/DEBUG/; s/libeventsys\.a/libeventsysd.a/' static/lib/cmake/eventsys/targets-release.cmake \
    >static/lib/cmake/eventsys/targets-debug.cmake
  build_and_run -DWITH_PARTS=ON
  log_link hero
  expect_text libeventsys.a
  expect_compiles all ''
  log_compile hero main.cpp
  expect_text -DEVENTSYS_COMPILED
  built/parts "$work/built/libplugin.so" >log
  expect_text 'heard 1, traced 1, unloaded 1'
}

way_cpack() {
  take_packages
  for mode in static header_only; do
    rm -rf built eventsys-* "$mode"
    tar xf $mode.tar.gz
    build_and_run -DCMAKE_PREFIX_PATH="$(echo "$work"/eventsys-*)"
  done
  expect_header_only hero
}

way_pkg_config() {
  take_packages
  export PKG_CONFIG_PATH=$work/static/lib/pkgconfig
  pkg-config --cflags --libs eventsys >log
  expect_text -DEVENTSYS_COMPILED
  compile_and_run $(<log)
  ls "$(pkg-config --variable=srcdir eventsys)"/{wire,record,link,nats,enet,lua,inspector}.cpp

  export PKG_CONFIG_PATH=$work/header_only/share/pkgconfig
  pkg-config --cflags --libs eventsys >log
  expect_no_text EVENTSYS_COMPILED
  compile_and_run $(<log)
}

way_components() {
  take_packages
  way=(-DCMAKE_PREFIX_PATH="$work/static")
  local -A parts=([wire]='link record wire' [nats]='link nats record wire'
    [enet]='enet link record wire' [lua]=lua [inspector]=inspector)
  for component in "${!needs[@]}"; do
    reconfigure -DCOMPONENTS="$component"
    expect_uses "only_$component" "${needs[$component]}"
    expect_compiles "only_$component" "${parts[$component]}"
    expect_compiles all ''
  done
  # Sibling directories each find the package for themselves, twice.
  reconfigure -DWAY=parts -DPARTS='nats;enet;lua'
  for component in nats enet lua; do
    expect_uses "part_$component" "${needs[$component]}"
    expect_compiles "part_$component" "${parts[$component]}"
  done
  way+=(-DWAY=)
  expect_refusal '"radio" is not available: the components are' -DCOMPONENTS=radio
  expect_causes '"%s" is not available'
  expect_own_targets_in_any_order static
  expect_separate_components
  run_components

  mkdir outer
  printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(outer LANGUAGES NONE)' \
    'find_package(eventsys REQUIRED lua)' >outer/CMakeLists.txt
  cmake -S outer -B outer/built -DCMAKE_PREFIX_PATH="$work/static"

  rm -rf built
  way=(-DCMAKE_PREFIX_PATH="$work/header_only")
  expect_separate_components
  expect_header_only components
}

way_single_header() {
  take_packages
  mv static/share/eventsys/eventsys.h app
  rm -rf static header_only
  compile_and_run -Iapp
  # Every public header is in it, but for those that need a library and one that declares nothing.
  left_out=' call enet inspector link lua nats record reply wire '
  echo '#include "eventsys.h"' >app/core.h
  "$CXX" -std=c++11 -xc++-header app/core.h -o app/core.h.gch  # Spares each part the core's time.
  in_core=$("$CXX" -std=c++11 -E -dM -xc++ app/core.h | grep -o 'EVENTSYS_HAS_eventsys_.*_hpp')
  [[ $in_core != *eventsys_timers_hpp* ]] || fail "A part came without being asked for."
  macros=()
  for header in "$root"/include/eventsys/*.hpp; do
    part=$(basename "$header" .hpp)
    guard=EVENTSYS_HAS_eventsys_${part}_hpp
    [[ $left_out != *" $part "* && $in_core != *$guard* ]] || continue
    macros+=("-DEVENTSYS_WITH_${part^^}")
    flags=(-std=c++11 -include app/core.h)
    [[ $part != coro ]] || flags=(-std=c++20)
    printf '%s\n' "#define EVENTSYS_WITH_${part^^}" '#include "eventsys.h"' "#ifndef $guard" \
      "#error Add $part to cmake/single_header.cmake, or to left_out if it needs a library." '#endif' |
      "$CXX" "${flags[@]}" -Iapp -fsyntax-only -xc++ -
  done
  printf '%s\n' '#include "eventsys.h"' 'struct Hit { int amount; EVENTSYS_FIELDS(amount); };' \
    'ev::Task task(ev::Timers&, ev::Mailbox&, ev::Tracer&, ev::Shuffle&, ev::Catalog&, ev::Value&);' |
    "$CXX" -std=c++20 -Iapp "${macros[@]}" -fsyntax-only -xc++ -
}
