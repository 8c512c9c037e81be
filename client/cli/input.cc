#include "client/cli/input.h"

#include <fcntl.h>
#include <unistd.h>
#include <utf8_validity.h>

#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "client/cli/arguments.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// Small enough to be scanned while it is still in the CPU's cache.
constexpr size_t kBlockBytes = 128 << 10;

// Empty if nothing is wrong with it.
std::string_view ProblemOfText(std::string_view text) {
  if (absl::StrContains(text, '\0'))
    return "it has a NUL byte; if this is UTF-16, save it as UTF-8";
  if (!utf8_range::IsStructurallyValid(text)) return "it is not UTF-8";
  if (absl::StrContains(text, '\r')) return "it has a CR inside it; lines must end in LF or CRLF";
  return {};
}

}  // namespace

std::string_view WithoutBom(std::string_view text) {
  return absl::StripPrefix(text, "\xef\xbb\xbf");
}

absl::StatusOr<Input> Input::Open(std::string_view path) {
  // A second reader would find it empty, and quietly work on nothing.
  static bool standard_input_taken = false;
  if (path == "-" && std::exchange(standard_input_taken, true)) {
    return UsageError("only one of the token, the lines and the weights can be standard input");
  }
  std::string name = path == "-" ? "standard input" : Quote(path);
  Descriptor file(path == "-" ? dup(STDIN_FILENO)
                              : open(std::string(path).c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.valid()) return absl::ErrnoToStatus(errno, name);
  Input input(std::move(file), std::move(name));
  if (fstat(input.file_.get(), &input.file_status_) != 0) {
    return absl::ErrnoToStatus(errno, input.name_);
  }
  return input;
}

absl::StatusOr<size_t> Input::Read(char* out, size_t most) {
  const ssize_t got = TEMP_FAILURE_RETRY(read(file_.get(), out, most));
  if (got < 0) return absl::ErrnoToStatus(errno, name_);
  return got;
}

// A copy, unlike a mapping, gets huge pages, and outlasts a file that shrinks meanwhile.
absl::StatusOr<size_t> Input::ReadAll(char delimiter, HugeBuffer<char>& text) {
  text.Reserve(file_status_.st_size + kBlockBytes + kReadablePadding);
  size_t size = 0;
  for (size_t got = 1; got > 0; size += got) {
    text.Reserve(size + kBlockBytes + kReadablePadding);
    RANDEN_ASSIGN_OR_RETURN(got,
                            Read(text.data() + size, text.capacity() - size - kReadablePadding));
  }
  if (size > 0 && text.data()[size - 1] != delimiter) text.data()[size++] = delimiter;
  return size;
}

absl::Status Input::ReadBlocks(char delimiter,
                               absl::FunctionRef<absl::Status(std::string_view)> use) {
  HugeBuffer<char> buffer;
  // Bytes of a line that has not ended yet.
  size_t held = 0;
  while (true) {
    buffer.Reserve(held + kBlockBytes + kReadablePadding);
    char* const text = buffer.data();
    RANDEN_ASSIGN_OR_RETURN(const size_t got, Read(text + held, kBlockBytes));
    if (got == 0) {
      text[held] = delimiter;
      return held == 0 ? absl::OkStatus() : use({text, held + 1});
    }
    const auto* const last = static_cast<char*>(memrchr(text + held, delimiter, got));
    held += got;
    if (last == nullptr) continue;
    const size_t whole = last + 1 - text;
    RANDEN_RETURN_IF_ERROR(use({text, whole}));
    held -= whole;
    std::memmove(text, text + whole, held);
  }
}

absl::Status Input::ReadEntries(absl::FunctionRef<absl::Status(std::span<const Entry>)> use) {
  uint64_t line = 0;
  std::vector<Entry> entries;
  return ReadBlocks('\n', [&](std::string_view block) {
    entries.clear();
    block.remove_suffix(1);
    for (const std::string_view raw : absl::StrSplit(block, '\n')) {
      // Files that were joined together have a BOM on later lines too.
      const Entry entry = {absl::StripAsciiWhitespace(WithoutBom(raw)), ++line};
      const std::string_view problem = ProblemOfText(entry.text);
      if (!problem.empty()) return LineError(line, problem);
      if (!entry.text.empty()) entries.push_back(entry);
    }
    return use(entries);
  });
}

absl::StatusOr<WipedVector<char>> Input::ReadSecret() {
  constexpr size_t kLimit = 1 << 20;
  WipedVector<char> text(kLimit + 1);
  size_t size = 0;
  for (size_t got = 1; got > 0; size += got) {
    if (size > kLimit) return absl::InvalidArgumentError(name_ + " is larger than 1 MiB");
    RANDEN_ASSIGN_OR_RETURN(got, Read(&text[size], text.size() - size));
  }
  text.resize(size);
  return text;
}

absl::Status Input::LineError(uint64_t line, std::string_view problem) const {
  return absl::InvalidArgumentError(absl::StrCat(name_, ", line ", line, ": ", problem));
}

}  // namespace randen::cli
