// Our headers before those of Xlib, libev and the system, whose types extension/system.hpp mirrors.
#include "every_header.hpp"
// These must come second.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <ev++.h>
// And these third, since <elf.h> and libev both have an EV_NONE.
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/stat.h>

namespace os = ev::detail::os;

#define SAME_FIELD(Ours, ours, Theirs, theirs)                                    \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&               \
                    sizeof(Ours::ours) == sizeof(std::declval<Theirs&>().theirs), \
                #ours)

using Segment = ElfW(Phdr);
static_assert(sizeof(os::Segment) == sizeof(Segment) && os::Segment::loaded == PT_LOAD, "Segment");
SAME_FIELD(os::Segment, type, Segment, p_type);
SAME_FIELD(os::Segment, address, Segment, p_vaddr);
SAME_FIELD(os::Segment, size, Segment, p_memsz);

SAME_FIELD(os::Module, base, dl_phdr_info, dlpi_addr);
SAME_FIELD(os::Module, name, dl_phdr_info, dlpi_name);
static_assert(offsetof(os::Module, segments) == offsetof(dl_phdr_info, dlpi_phdr), "segments");
SAME_FIELD(os::Module, segment_count, dl_phdr_info, dlpi_phnum);
SAME_FIELD(os::Module, unloads, dl_phdr_info, dlpi_subs);

#if EVENTSYS_HAS_DLADDR
static_assert(sizeof(os::AddressInfo) == sizeof(Dl_info), "AddressInfo");
SAME_FIELD(os::AddressInfo, symbol, Dl_info, dli_sname);
#endif

static_assert(sizeof(os::PolledFile) == sizeof(pollfd) && os::PolledFile::readable == POLLIN,
              "PolledFile");
SAME_FIELD(os::PolledFile, file, pollfd, fd);
SAME_FIELD(os::PolledFile, wanted, pollfd, events);

using FileStatus = struct statx;
static_assert(sizeof(os::FileStatus) == sizeof(FileStatus) &&
                  os::FileStatus::from_working_directory == AT_FDCWD &&
                  os::FileStatus::with_inode_and_time == (STATX_INO | STATX_MTIME),
              "FileStatus");
SAME_FIELD(os::FileStatus, inode, FileStatus, stx_ino);
SAME_FIELD(os::FileStatus, modified_seconds, FileStatus, stx_mtime.tv_sec);
SAME_FIELD(os::FileStatus, modified_nanoseconds, FileStatus, stx_mtime.tv_nsec);
