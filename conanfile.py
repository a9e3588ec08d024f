import os
import re

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.files import copy, load

# Each component, the package that it requires, and the component that it builds on.
COMPONENTS = {
    "wire": ("msgpack-cxx/[>=4.1 <8]", "eventsys"),
    "nats": ("cnats/[>=3.4 <4]", "wire"),
    "enet": ("enet/[>=1.3.17 <1.4]", "wire"),
    "lua": ("lua/[>=5.4 <5.5]", "eventsys"),
    # To Conan, the "-docking" versions are pre-releases.
    "inspector": ("imgui/[>=1.86 <2, include_prerelease]", "eventsys"),
}


class Eventsys(ConanFile):
    name = "eventsys"
    description = "A typed event bus for games and applications"
    license = "MIT"
    package_type = "header-library"
    settings = "compiler"
    options = {name: [True, False] for name in COMPONENTS}
    default_options = {**{name: False for name in COMPONENTS}, "msgpack-cxx/*:use_boost": False}
    exports_sources = "include/*", "LICENSE"
    no_copy_source = True

    def set_version(self):
        project = load(self, os.path.join(self.recipe_folder, "CMakeLists.txt"))
        self.version = re.search(r"project\(eventsys VERSION (\S+)", project).group(1)

    def _chosen_components(self):
        chosen = {name for name in COMPONENTS if self.options.get_safe(name)}
        chosen |= {COMPONENTS[name][1] for name in chosen}
        return {name: needs for name, needs in COMPONENTS.items() if name in chosen}

    def requirements(self):
        for reference, _ in self._chosen_components().values():
            self.requires(reference, transitive_headers=True, transitive_libs=True)

    def validate(self):
        if self.settings.compiler.get_safe("cppstd"):
            check_min_cppstd(self, 11)

    def package_id(self):
        self.info.clear()

    def package(self):
        copy(self, "include/*", self.source_folder, self.package_folder)
        copy(self, "LICENSE", self.source_folder, os.path.join(self.package_folder, "licenses"))

    def package_info(self):
        chosen = self._chosen_components()
        if not chosen:
            self._describe(self.cpp_info, "eventsys")
            return
        # Conan's target for the whole package links every component, which the core's must not.
        self.cpp_info.set_property("cmake_target_name", "eventsys_all_components")
        self._describe(self.cpp_info.components["eventsys"], "eventsys")
        for name, (reference, base) in chosen.items():
            package = reference.split("/")[0]
            self._describe(self.cpp_info.components[name], name)
            self.cpp_info.components[name].requires = [base, f"{package}::{package}"]

    @staticmethod
    def _describe(info, name):
        info.bindirs = []
        info.libdirs = []
        info.set_property("cmake_target_name", f"eventsys::{name}")
        info.set_property("pkg_config_name", name if name == "eventsys" else f"eventsys-{name}")
