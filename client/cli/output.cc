#include "client/cli/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// The name of a replacement that is not yet whole. A signal handler reads it.
char unfinished[PATH_MAX];

void RemoveUnfinished() {
  if (unfinished[0] != '\0') unlink(unfinished);
}

void RemoveUnfinishedOnSignals() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    const auto before = std::signal(number, [](int caught) {
      RemoveUnfinished();
      std::signal(caught, SIG_DFL);
      std::raise(caught);
    });
    if (before == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

bool SameFile(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

// As with `-o /dev/stdout`: the shell holds that file open, so it must stay the same file.
bool IsStandardOutput(const struct stat& file) {
  struct stat out = {};
  return fstat(STDOUT_FILENO, &out) == 0 && SameFile(file, out);
}

}  // namespace

absl::Status Print(std::string_view text) {
  Descriptor out(dup(STDOUT_FILENO));
  if (out.WriteAll(text) && out.Close()) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "writing standard output");
}

Output::Output(const Arguments& arguments)
    : path_(arguments.Text("output")),
      progress_(!arguments.Has("quiet") && isatty(STDERR_FILENO) &&
                (path_ || !isatty(STDOUT_FILENO))) {}

Output::~Output() { RemoveUnfinished(); }

absl::Status Output::Error(std::string_view action) const {
  const int error = errno;
  return absl::ErrnoToStatus(error,
                             absl::StrCat(action, " ", path_ ? Quote(*path_) : "standard output"));
}

absl::Status Output::Open() {
  if (!path_) {
    file_ = Descriptor(dup(STDOUT_FILENO));
    // A pipe's usual 64 KiB would wake the reader for each part of one write.
    fcntl(file_.get(), F_SETPIPE_SZ, 1 << 20);
    return file_.valid() ? absl::OkStatus() : Error("writing");
  }
  struct stat old_file = {};
  if (input_ && stat(path_->c_str(), &old_file) == 0 && S_ISREG(old_file.st_mode)) {
    if (SameFile(old_file, *input_)) return OpenReplacement(old_file);
    // A pipe may carry the file, as in `cat list | randen shuffle -o list`.
    if (S_ISFIFO(input_->st_mode) && !IsStandardOutput(old_file)) return OpenReplacement(old_file);
  }
  file_ = Descriptor(open(path_->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  return file_.valid() ? absl::OkStatus() : Error("opening");
}

absl::Status Output::OpenReplacement(const struct stat& old_file) {
  std::error_code error;
  replaced_ = std::filesystem::canonical(*path_, error);
  if (error || access(replaced_.c_str(), W_OK) != 0) return Error("opening");
  RemoveUnfinishedOnSignals();
  absl::SNPrintF(unfinished, sizeof unfinished, "%s/.randen-XXXXXX",
                 replaced_.parent_path().native());
  file_ = Descriptor(mkostemp(unfinished, O_CLOEXEC));
  if (!file_.valid()) {
    unfinished[0] = '\0';
    return Error("making a temporary file beside");
  }
  // Only root may give a file away. The old group's rights must not pass to another group.
  const bool same_group = fchown(file_.get(), old_file.st_uid, old_file.st_gid) == 0 ||
                          fchown(file_.get(), -1, old_file.st_gid) == 0;
  if (fchmod(file_.get(), old_file.st_mode & (same_group ? 0777 : 0707)) != 0) {
    return Error("copying the mode of");
  }
  return absl::OkStatus();
}

void Output::Send(std::string_view data) {
  if (status_.ok() && !file_.valid()) status_ = Open();
  if (status_.ok() && !file_.WriteAll(data)) status_ = Error("writing");
  progress_.AddBytes(data.size());
}

void Output::Flush() {
  Send({buffer_.get(), used_});
  used_ = 0;
}

void Output::WriteLarge(std::string_view text) {
  Flush();
  Send(text);
}

absl::Status Output::Finish() {
  Flush();
  RANDEN_RETURN_IF_ERROR(status_);
  if ((!replaced_.empty() && fsync(file_.get()) != 0) || !file_.Close()) return Error("writing");
  if (!replaced_.empty() && std::rename(unfinished, replaced_.c_str()) != 0) {
    return Error("replacing");
  }
  unfinished[0] = '\0';
  return absl::OkStatus();
}

}  // namespace randen::cli
