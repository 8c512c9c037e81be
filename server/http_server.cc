#include "server/http_server.h"

// With the default, 5, a few connections at once would delay a probe by a second.
#define CPPHTTPLIB_LISTEN_BACKLOG 128
#include <httplib.h>

#include <utility>

#include "absl/strings/str_cat.h"

namespace randen {
namespace {

// Threads past the first start on demand, so that a few slow clients don't hold up a probe.
constexpr size_t kMaxThreads = 32;
constexpr size_t kMaxWaiting = 128;
constexpr time_t kTimeoutSeconds = 2;

void Serve(const HttpServer::Page& page, httplib::Response& response) {
  const absl::StatusOr<std::string> text = page();
  response.status = text.ok() ? httplib::OK_200 : httplib::ServiceUnavailable_503;
  response.set_content(text.ok() ? *text : absl::StrCat(text.status().message(), "\n"),
                       "text/plain; version=0.0.4; charset=utf-8");
}

}  // namespace

HttpServer::HttpServer(std::map<std::string, Page> pages)
    : server_(std::make_unique<httplib::Server>()) {
  server_->new_task_queue = [] { return new httplib::ThreadPool(1, kMaxThreads, kMaxWaiting); };
  // The default is SO_REUSEPORT, with which two daemons would share the port.
  server_->set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server_->set_keep_alive_max_count(1)
      .set_keep_alive_timeout(kTimeoutSeconds)
      .set_read_timeout(kTimeoutSeconds)
      .set_write_timeout(kTimeoutSeconds)
      .set_payload_max_length(0);
  // Answering before the library's routing means that no request body is ever read.
  server_->set_pre_routing_handler(
      [pages = std::move(pages)](const httplib::Request& request, httplib::Response& response) {
        const auto page = pages.find(request.path);
        if (page == pages.end()) {
          response.status = httplib::NotFound_404;
        } else if (request.method != "GET" && request.method != "HEAD") {
          response.status = httplib::MethodNotAllowed_405;
        } else {
          Serve(page->second, response);
        }
        return httplib::Server::HandlerResponse::Handled;
      });
}

HttpServer::~HttpServer() {
  server_->stop();
  if (acceptor_.joinable()) acceptor_.join();
}

absl::StatusOr<int> HttpServer::Listen(const std::string& host, int port) {
  const bool bound =
      port == 0 ? (port = server_->bind_to_any_port(host)) > 0 : server_->bind_to_port(host, port);
  if (!bound) return absl::UnavailableError(absl::StrCat("can't serve HTTP on ", host));
  acceptor_ = std::thread([this] { server_->listen_after_bind(); });
  server_->wait_until_ready();
  return port;
}

}  // namespace randen
