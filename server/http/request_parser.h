#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/strings/cord.h"

namespace randen {

// The parts of an HTTP/1.1 request that the daemon has a use for.
struct HttpRequest {
  std::string method;
  // Without the query.
  std::string path;
  // These two are in lower case, and the type has no parameters.
  std::string content_type;
  std::string content_encoding;
  // The value of Connect-Timeout-Ms.
  std::string timeout;
  // Whether it has a header that browsers add, and that a page can't remove.
  bool from_browser = false;
  bool expects_continue = false;
  bool keep_alive = false;
  // Empty if the body comes in chunks.
  std::optional<uint64_t> body_bytes;
  absl::Cord body;
};

// Reads requests with Beast's parser, whose headers are slow to compile and so stay behind this.
class RequestParser {
 public:
  RequestParser();
  ~RequestParser();

  // Returns how many bytes it took, which is 0 if it needs more. It stops after the head, and after
  // the request. An error is OUT_OF_RANGE if the head is too long.
  absl::StatusOr<size_t> Read(std::string_view bytes);
  bool has_begun() const;
  bool has_head() const;
  bool done() const;
  HttpRequest& request();
  // Forgets the request, and starts on the next.
  void Reset();

 private:
  class Beast;
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace randen
