# Finds the libraries that the components need.

# Defines eventsys_<name>, for the headers and the library that were found and any further arguments.
function(eventsys_import name)
  if(NOT TARGET eventsys_${name})
    add_library(eventsys_${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(eventsys_${name} INTERFACE ${EVENTSYS_${name}_INCLUDE_DIR})
    target_link_libraries(eventsys_${name} INTERFACE ${EVENTSYS_${name}_LIBRARY} ${ARGN})
  endif()
endfunction()

# Sets `result` to a target for msgpack-cxx, or to nothing. Its own package changes its name between
# versions, and Debian's asks for Boost.
function(eventsys_find_msgpack result)
  set(${result} "" PARENT_SCOPE)
  find_path(EVENTSYS_MSGPACK_INCLUDE_DIR msgpack.hpp)
  if(EVENTSYS_MSGPACK_INCLUDE_DIR)
    eventsys_import(MSGPACK)
    set_property(TARGET eventsys_MSGPACK PROPERTY INTERFACE_COMPILE_DEFINITIONS MSGPACK_NO_BOOST)
    set(${result} eventsys_MSGPACK PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to a target for nats.c, or to nothing. Its own package cannot be used: Debian's is an
# error, since it names a file that is not installed.
function(eventsys_find_nats result)
  set(${result} "" PARENT_SCOPE)
  # The headers and the library are first looked for beside each other.
  if(EVENTSYS_NATS_LIBRARY)
    get_filename_component(directory ${EVENTSYS_NATS_LIBRARY} DIRECTORY)
    find_path(EVENTSYS_NATS_INCLUDE_DIR nats/nats.h PATHS ${directory}/.. ${directory}/../..
              PATH_SUFFIXES include NO_DEFAULT_PATH)
  endif()
  find_path(EVENTSYS_NATS_INCLUDE_DIR nats/nats.h)
  if(NOT EVENTSYS_NATS_INCLUDE_DIR)
    return()
  endif()
  get_filename_component(prefix ${EVENTSYS_NATS_INCLUDE_DIR} DIRECTORY)
  find_library(EVENTSYS_NATS_LIBRARY NAMES nats nats_static natsd nats_staticd PATHS ${prefix}
               PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib lib64 NO_DEFAULT_PATH)
  find_library(EVENTSYS_NATS_LIBRARY NAMES nats nats_static NAMES_PER_DIR)
  if(NOT EVENTSYS_NATS_LIBRARY)
    return()
  endif()

  get_filename_component(library ${EVENTSYS_NATS_LIBRARY} REALPATH)
  if(library MATCHES "libnats(\\.so)?\\.([0-9]+\\.[0-9]+)")
    set(version ${CMAKE_MATCH_2})
    file(STRINGS ${EVENTSYS_NATS_INCLUDE_DIR}/nats/version.h agrees
         REGEX "NATS_VERSION_STRING +\"${version}\\.")
    if(NOT agrees)
      message(WARNING "eventsys::nats is left out: ${library} is version ${version}, and the \
headers in ${EVENTSYS_NATS_INCLUDE_DIR} are not. Set EVENTSYS_NATS_INCLUDE_DIR and \
EVENTSYS_NATS_LIBRARY to one installation.")
      return()
    endif()
  endif()

  set(libraries "")
  if(library MATCHES "nats_static[^/]*$|\\.a$")
    # An archive does not say which of these it was built with.
    foreach(name IN ITEMS ssl crypto protobuf-c sodium)
      find_library(EVENTSYS_NATS_NEEDS_${name} NAMES ${name} lib${name} HINTS ${prefix}/lib)
      mark_as_advanced(EVENTSYS_NATS_NEEDS_${name})
      if(EVENTSYS_NATS_NEEDS_${name})
        list(APPEND libraries ${EVENTSYS_NATS_NEEDS_${name}})
      endif()
    endforeach()
    list(APPEND libraries ${CMAKE_DL_LIBS} $<$<PLATFORM_ID:Windows>:ws2_32>)
  endif()
  find_package(Threads)
  eventsys_import(NATS ${libraries} ${CMAKE_THREAD_LIBS_INIT})
  set(${result} eventsys_NATS PARENT_SCOPE)
endfunction()

# Sets `result` to a target for Lua 5.4 or 5.5 (LUA) or LuaJIT (LUAJIT), or to nothing. CMake's
# FindLua would set variables that the user's own search for Lua then takes as its answer.
function(eventsys_find_lua flavour result)
  set(${result} "" PARENT_SCOPE)
  set(headers EVENTSYS_${flavour}_INCLUDE_DIR)
  if(flavour STREQUAL "LUAJIT")
    find_path(${headers} luajit.h PATH_SUFFIXES luajit-2.1 luajit)
    set(minors 1)
  else()
    # A Lua that is built as C++ may come without lua.hpp.
    find_path(${headers} lua.h PATH_SUFFIXES lua5.4 lua54 lua-5.4 lua5.5 lua55 lua-5.5 lua)
    set(minors 45)  # As in conanfile.py.
  endif()
  if(NOT EXISTS "${${headers}}/lua.h")
    return()
  endif()
  file(STRINGS ${${headers}}/lua.h version REGEX "define LUA_VERSION_(NUM|MINOR_N)")
  if(NOT version MATCHES "(NUM[ \t]+50|MINOR_N[ \t]+)([${minors}])")
    return()
  endif()

  set(names luajit-5.1 lua51)
  if(flavour STREQUAL "LUA")
    set(minor ${CMAKE_MATCH_2})
    set(as_c lua5.${minor} lua5${minor} lua-5.${minor} lua)
    set(as_cxx lua5.${minor}-c++ lua-c++)
    set(names ${as_c} ${as_cxx})
    if(EVENTSYS_LUA_AS_CXX)
      set(names ${as_cxx} ${as_c})
    endif()
  endif()
  find_library(EVENTSYS_${flavour}_LIBRARY NAMES ${names} NAMES_PER_DIR
               HINTS ${${headers}}/../lib ${${headers}}/../../lib/${CMAKE_LIBRARY_ARCHITECTURE}
                     ${${headers}}/../../lib)
  if(EVENTSYS_${flavour}_LIBRARY)
    eventsys_import(${flavour} ${CMAKE_DL_LIBS})
    set(${result} eventsys_${flavour} PARENT_SCOPE)
  endif()
endfunction()

# Sets `result` to a target for ENet, or to nothing. It has no CMake package.
function(eventsys_find_enet result)
  set(${result} "" PARENT_SCOPE)
  find_path(EVENTSYS_ENET_INCLUDE_DIR enet/enet.h PATH_SUFFIXES enet)
  if(NOT EVENTSYS_ENET_INCLUDE_DIR)
    return()
  endif()
  # ENet 1.3.18 installs its archive in lib/static.
  find_library(EVENTSYS_ENET_LIBRARY enet HINTS ${EVENTSYS_ENET_INCLUDE_DIR}/../lib
               PATH_SUFFIXES static)
  if(EVENTSYS_ENET_LIBRARY)
    eventsys_import(ENET)
    set(${result} eventsys_ENET PARENT_SCOPE)
  endif()
endfunction()

# Makes eventsys_OPENSSL stand for the game's own OpenSSL, if it has one, since a program can link
# only one.
function(eventsys_take_own_openssl)
  set(own ${EVENTSYS_OPENSSL_TARGET})
  if(NOT own AND TARGET OpenSSL::SSL)
    set(own OpenSSL::SSL)
  endif()
  if(NOT own)
    return()
  endif()
  if(NOT TARGET eventsys_OPENSSL)
    add_library(eventsys_OPENSSL INTERFACE IMPORTED GLOBAL)
  endif()
  set_target_properties(eventsys_OPENSSL PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ""
                                                    INTERFACE_LINK_LIBRARIES "")
  target_link_libraries(eventsys_OPENSSL INTERFACE ${own})
endfunction()

# Defines eventsys_OPENSSL, if there is an OpenSSL 3. CMake's FindOpenSSL would set variables that
# the user's own search then takes as its answer.
function(eventsys_find_openssl)
  eventsys_take_own_openssl()
  if(TARGET eventsys_OPENSSL)
    return()
  endif()
  # Older versions lack this header.
  find_path(EVENTSYS_OPENSSL_INCLUDE_DIR openssl/core.h HINTS ${OPENSSL_ROOT_DIR} ENV OPENSSL_ROOT_DIR
            PATH_SUFFIXES include)
  if(NOT EXISTS "${EVENTSYS_OPENSSL_INCLUDE_DIR}/openssl/core.h")
    return()
  endif()
  get_filename_component(prefix ${EVENTSYS_OPENSSL_INCLUDE_DIR} DIRECTORY)
  # The libraries are first looked for beside the headers, since another prefix may have older ones.
  set(beside PATHS ${prefix} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib64 lib NO_DEFAULT_PATH)
  foreach(where IN ITEMS "${beside}" "")
    find_library(EVENTSYS_OPENSSL_LIBRARY NAMES ssl libssl ${where})
    find_library(EVENTSYS_OPENSSL_CRYPTO_LIBRARY NAMES crypto libcrypto ${where})
  endforeach()
  if(EVENTSYS_OPENSSL_LIBRARY AND EVENTSYS_OPENSSL_CRYPTO_LIBRARY)
    eventsys_import(OPENSSL ${EVENTSYS_OPENSSL_CRYPTO_LIBRARY} ${CMAKE_DL_LIBS}
                    $<$<PLATFORM_ID:Windows>:ws2_32> $<$<PLATFORM_ID:Windows>:crypt32>)
  endif()
endfunction()

# Sets `result` to a target for Dear ImGui, or to nothing. Debian has no CMake package for it.
function(eventsys_find_imgui result)
  set(${result} "" PARENT_SCOPE)
  find_path(EVENTSYS_IMGUI_INCLUDE_DIR imgui.h PATH_SUFFIXES imgui)
  if(NOT EVENTSYS_IMGUI_INCLUDE_DIR)
    return()
  endif()
  if(NOT EVENTSYS_IMGUI_LIBRARY)
    # vcpkg's debug build is debug/lib/imguid. Either build, if it lies beside the headers, fits
    # them better than one from elsewhere.
    string(REGEX REPLACE "/include/imgui/?$" "/include" headers ${EVENTSYS_IMGUI_INCLUDE_DIR})
    get_filename_component(prefix ${headers}/.. ABSOLUTE)
    set(beside PATHS ${prefix} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib lib64 debug/lib
               NO_DEFAULT_PATH)
    find_library(EVENTSYS_IMGUI_LIBRARY_DEBUG imguid ${beside})
    find_library(EVENTSYS_IMGUI_LIBRARY NAMES imgui imguid ${beside})
    find_library(EVENTSYS_IMGUI_LIBRARY NAMES imgui imguid)
  endif()
  if(NOT EVENTSYS_IMGUI_LIBRARY)
    return()
  endif()

  set(needs "")
  if(EVENTSYS_IMGUI_LIBRARY MATCHES "\\.a$")
    # Debian's archive leaves out its font rasteriser.
    find_library(EVENTSYS_IMGUI_NEEDS_stb stb)
    mark_as_advanced(EVENTSYS_IMGUI_NEEDS_stb)
    if(EVENTSYS_IMGUI_NEEDS_stb)
      set(needs ${EVENTSYS_IMGUI_NEEDS_stb})
    endif()
  endif()
  if(EVENTSYS_IMGUI_LIBRARY_DEBUG)
    set(EVENTSYS_IMGUI_LIBRARY debug ${EVENTSYS_IMGUI_LIBRARY_DEBUG}
                               optimized ${EVENTSYS_IMGUI_LIBRARY})
  endif()
  eventsys_import(IMGUI ${needs})
  set(${result} eventsys_IMGUI PARENT_SCOPE)
endfunction()
