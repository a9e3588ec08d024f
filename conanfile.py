import os
import re

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeDeps, CMakeToolchain, cmake_layout
from conan.tools.files import copy, load, save

# Each component: the component that it builds on, and the packages that it requires, by the NAME in
# CMake's EVENTSYS_NAME_TARGET.
COMPONENTS = {
    "wire": ("eventsys", {"MSGPACK": "msgpack-cxx/[>=4.1 <8]"}),
    "nats": ("wire", {"NATS": "cnats/[>=3.4 <4]"}),
    "enet": ("wire", {"ENET": "enet/[>=1.3.17 <1.4]", "OPENSSL": "openssl/[>=3 <4]"}),
    "lua": ("eventsys", {"LUA": "lua/[>=5.4 <5.6]"}),  # As in cmake/dependencies.cmake.
    # To Conan, the "-docking" versions are pre-releases.
    "inspector": ("eventsys", {"IMGUI": "imgui/[>=1.86 <2, include_prerelease]"}),
}
OPTIONS = ["header_only", *COMPONENTS]


def library_of(name):
    return name if name == "eventsys" else f"eventsys-{name}"


def package_of(reference):
    return reference.split("/")[0]


class Eventsys(ConanFile):
    name = "eventsys"
    description = "A typed event bus for games and applications"
    license = "MIT"
    settings = "os", "arch", "compiler", "build_type"
    options = {name: [True, False] for name in OPTIONS}
    default_options = {**{name: False for name in OPTIONS}, "msgpack-cxx/*:use_boost": False}
    exports_sources = "CMakeLists.txt", "cmake/*", "include/*", "src/*", "scripts/eventsys*", "LICENSE"
    no_copy_source = True

    def set_version(self):
        project = load(self, os.path.join(self.recipe_folder, "CMakeLists.txt"))
        self.version = re.search(r"project\(eventsys VERSION (\S+)", project).group(1)

    def configure(self):
        # Conan infers a header library from the option, and warns if a stated type stands beside it.
        if not self.options.header_only:
            del self.options.header_only
            self.package_type = "static-library"

    @property
    def _header_only(self):
        return bool(self.options.get_safe("header_only"))

    def layout(self):
        cmake_layout(self)

    def _chosen_components(self):
        chosen = {name for name in COMPONENTS if self.options.get_safe(name)}
        chosen |= {COMPONENTS[name][0] for name in chosen}
        return {name: needs for name, needs in COMPONENTS.items() if name in chosen}

    def _chosen_packages(self):
        return {name: reference for _, packages in self._chosen_components().values()
                for name, reference in packages.items()}

    def _libraries(self):
        names = [] if self._header_only else ["eventsys", *self._chosen_components()]
        return [library_of(name) for name in names]

    def _lua_is_cxx(self):
        return bool(self.options.lua and self.dependencies["lua"].options.get_safe("compile_as_cpp"))

    def requirements(self):
        # Lua's and Dear ImGui's ABI changes with their options and patch versions.
        for reference in self._chosen_packages().values():
            self.requires(reference, transitive_headers=True, transitive_libs=True,
                          package_id_mode="full_package_mode")

    def validate(self):
        if self.settings.compiler.get_safe("cppstd"):
            check_min_cppstd(self, 11)

    def package_id(self):
        if self.info.options.get_safe("header_only"):
            self.info.clear()

    def generate(self):
        if self._header_only:
            return
        # The packages' own names for their files and targets change between versions.
        dependencies = CMakeDeps(self)
        lines = []
        for name, reference in self._chosen_packages().items():
            dependencies.set_property(package_of(reference), "cmake_file_name", f"conan_{name}")
            dependencies.set_property(package_of(reference), "cmake_target_name", f"conan::{name}")
            lines += [f"find_package(conan_{name} CONFIG REQUIRED)",
                      f"set(EVENTSYS_{name}_TARGET conan::{name})"]
        dependencies.generate()
        targets = os.path.join(self.generators_folder, "eventsys_targets.cmake")
        save(self, targets, "\n".join(lines))

        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False
        toolchain.cache_variables.update({
            "CMAKE_PROJECT_eventsys_INCLUDE": targets.replace("\\", "/"),
            "EVENTSYS_BUILD_EXAMPLES": False,
            "EVENTSYS_BUILD_TESTS": False,
            "EVENTSYS_INSTALL": False,
            "EVENTSYS_LUA_AS_CXX": self._lua_is_cxx(),
        })
        toolchain.generate()

    def build(self):
        if not self._header_only:
            cmake = CMake(self)
            cmake.configure()
            cmake.build(target=self._libraries())

    def package(self):
        copy(self, "include/*", self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))
        copy(self, "eventsys*", os.path.join(self.source_folder, "scripts"),
             os.path.join(self.package_folder, "share", "eventsys"))
        for library in self._libraries():
            for pattern in f"*{library}.a", f"*{library}.lib":
                copy(self, pattern, self.build_folder, os.path.join(self.package_folder, "lib"),
                     keep_path=False)

    def package_info(self):
        # As in cmake/install.cmake. Conan's default would refuse a request for an older major version.
        self.cpp_info.set_property("cmake_config_version_compat", "AnyNewerVersion")
        chosen = self._chosen_components()
        if not chosen:
            self._describe(self.cpp_info, "eventsys")
            return
        # Conan's target for the whole package links every component, which the core's must not.
        self.cpp_info.set_property("cmake_target_name", "eventsys_all_components")
        self._describe(self.cpp_info.components["eventsys"], "eventsys")
        for name, (base, references) in chosen.items():
            packages = map(package_of, references.values())
            self._describe(self.cpp_info.components[name], name)
            self.cpp_info.components[name].requires = [base, *(f"{each}::{each}" for each in packages)]
        if self._lua_is_cxx():
            self.cpp_info.components["lua"].defines.append("EVENTSYS_LUA_AS_CXX")

    def _describe(self, info, name):
        info.bindirs = []
        if self._header_only:
            info.libdirs = []
        else:
            info.libs = [library_of(name)]
            if name == "eventsys":
                info.defines = ["EVENTSYS_COMPILED"]
        info.set_property("cmake_target_name", f"eventsys::{name}")
        info.set_property("pkg_config_name", library_of(name))
