"""Stands in for ConanCenter's package of the name that it is exported as.

It packages the system's library, as the CMakeCache.txt in FOUND_BY_CMAKE names it.
"""
import os
import re
import shutil

from conan import ConanFile
from conan.tools.files import load

# Its name in eventsys's cache variables, and ConanCenter's names for its CMake package and target.
PACKAGES = {
    "msgpack-cxx": ("MSGPACK", "msgpack", "msgpackc-cxx"),
    "cnats": ("NATS", "cnats", "cnats::nats_static"),
    "enet": ("ENET", "enet", "enet::enet"),
    "openssl": ("OPENSSL", "OpenSSL", "openssl::openssl"),
    "lua": ("LUA", "lua", "lua::lua"),
    "imgui": ("IMGUI", "imgui", "imgui::imgui"),
}


class StandIn(ConanFile):
    options = {"use_boost": [True, False], "compile_as_cpp": [True, False]}
    default_options = {"use_boost": True, "compile_as_cpp": False}

    def config_options(self):
        if self.name == "msgpack-cxx":
            self.package_type = "header-library"
        else:
            self.package_type = "static-library"
            del self.options.use_boost
        if self.name != "lua":
            del self.options.compile_as_cpp

    def requirements(self):
        if self.options.get_safe("use_boost"):
            self.requires("boost/1.86.0")  # It has no stand-in, so eventsys must turn this off.

    def _found(self, what):
        cache = load(self, os.environ["FOUND_BY_CMAKE"])
        return re.findall(rf"^EVENTSYS_{PACKAGES[self.name][0]}_{what}:\w+=(/.*)", cache, re.M)

    def _libraries(self):
        return self._found("LIBRARY") + self._found("CRYPTO_LIBRARY") + self._found(r"NEEDS_[\w-]+")

    def package(self):
        headers = self._found("INCLUDE_DIR")[0]
        stem = PACKAGES[self.name][0].lower()
        for directory, directories, files in os.walk(headers):
            if directory == headers and os.path.basename(headers) == "include":
                directories[:] = [name for name in directories if name == stem]
                files = [name for name in files if name.startswith(stem)]
            for name in files:
                self._copy(os.path.join(directory, name), "include", os.path.relpath(directory, headers))
        for library in self._libraries():
            self._copy(library, "lib")
        if self.options.get_safe("compile_as_cpp"):
            # As in ConanCenter's. Debian's other headers declare the linkage themselves.
            os.remove(os.path.join(self.package_folder, "include", "lua.hpp"))

    def _copy(self, file, *folders):
        folder = os.path.join(self.package_folder, *folders)
        os.makedirs(folder, exist_ok=True)
        shutil.copy(file, folder)

    def package_info(self):
        _, file_name, target_name = PACKAGES[self.name]
        self.cpp_info.set_property("cmake_file_name", file_name)
        self.cpp_info.set_property("cmake_target_name", target_name)
        self.cpp_info.libs = [os.path.basename(library) for library in self._libraries()]
        if self.name == "msgpack-cxx":
            self.cpp_info.libdirs = []
            self.cpp_info.defines = ["MSGPACK_NO_BOOST"]
