// Sends bytes to the HTTP port, whole and in pieces. The replies must be well formed, must not
// depend on the pieces, and must leave no memory held.
#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "proto/connect/error.pb.h"
#include "server/calls/codec.h"
#include "server/http/connect_protocol.h"
#include "server/testing.h"

namespace randen {
namespace {

std::vector<int> StatusesOf(std::string_view replies) {
  std::vector<int> statuses;
  absl::ConsumeSuffix(&replies, TestServer::kClosed);
  while (!replies.empty()) {
    if (absl::ConsumePrefix(&replies, "HTTP/1.1 100 Continue\r\n\r\n")) continue;
    const std::string_view head = replies.substr(0, replies.find("\r\n\r\n") + 4);
    replies.remove_prefix(head.size());
    const std::string_view length = head.substr(head.find("Content-Length: ") + 16);
    size_t size = 0;
    CHECK(head.starts_with("HTTP/1.1 ") &&
          absl::SimpleAtoi(head.substr(9, 3), &statuses.emplace_back()));
    CHECK(absl::SimpleAtoi(length.substr(0, length.find('\r')), &size));
    CHECK_NE(statuses.back(), 500);
    // A refused HEAD request gets no body.
    if (statuses.back() != 200 && !replies.starts_with('{')) continue;
    CHECK_GE(replies.size(), size);
    if (connect_protocol::Error error; statuses.back() != 200) {
      CHECK_OK(Codec::Json().Parse(absl::Cord(replies.substr(0, size)), error));
      CHECK(!error.code().empty() && !error.message().empty());
    }
    replies.remove_prefix(size);
  }
  return statuses;
}

std::vector<int> Exchange(std::string_view bytes, size_t step) {
  static TestServer& server = *new TestServer;
  static const Port& port =
      *new Port{.path = "socket", .open = [](Connection& connection) {
                  return OpenConnect(server.resources, connection, absl::InfiniteDuration());
                }};
  Descriptor client = server.Connect(port);
  std::string replies;
  for (size_t at = 0; at < bytes.size() && !replies.ends_with(TestServer::kClosed); at += step) {
    server.Send(client, bytes.substr(at, step));
    replies += server.Receive(client);
  }
  client = Descriptor();
  server.Pass(1);
  const Memory& memory = server.resources.memory;
  CHECK_EQ(memory.requests.used() + memory.replies.used() + memory.connections.used(), 0U);
  CHECK_EQ(server.resources.finite_calls, 0);
  return StatusesOf(replies);
}

}  // namespace
}  // namespace randen

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  std::vector<int> whole = randen::Exchange(bytes, std::max<size_t>(size, 1));
  std::vector<int> in_pieces = randen::Exchange(bytes, size / 5 + 1);
  // The parser may find a fault in an unfinished head in one case, and wait for more in the other.
  for (std::vector<int>* statuses : {&whole, &in_pieces}) std::erase(*statuses, 400);
  CHECK(whole == in_pieces);
  return 0;
}
