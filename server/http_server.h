#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>

#include "absl/status/statusor.h"

namespace httplib {
class Server;
}

namespace randen {

// Serves a few pages of plain text to GET and HEAD, on threads of its own.
class HttpServer {
 public:
  // An error is served as 503, with its message. Pages must be thread-safe.
  using Page = std::function<absl::StatusOr<std::string>()>;

  // `pages` maps paths to pages.
  explicit HttpServer(std::map<std::string, Page> pages);
  ~HttpServer();

  // Returns the port, which the system chooses if `port` is 0. Call it once.
  absl::StatusOr<int> Listen(const std::string& host, int port);

 private:
  std::unique_ptr<httplib::Server> server_;
  std::thread acceptor_;
};

}  // namespace randen
