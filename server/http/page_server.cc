#include "server/http/page_server.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "core/status_macros.h"
#include "server/http/http_protocol.h"
#include "server/limits/memory_plan.h"

namespace randen {
namespace {

constexpr int kStallSeconds = 10;
constexpr size_t kMostUnreadBytes = 4 * kMiB;

}  // namespace

// A connection, which takes one request.
class PageServer::Visit final : public HttpProtocol {
 public:
  Visit(PageServer& server, Connection& connection)
      : HttpProtocol(connection, kStallSeconds), server_(server) {
    Drain();
  }

  void Send(const absl::Cord& page) {
    Reply(200, "text/plain; version=0.0.4; charset=utf-8", page);
  }
  void Dismiss() { connection_.Dismiss(""); }

 private:
  void OnHead(HttpRequest& request) override {
    const auto probe = server_.probes_.find(request.path);
    if (probe == server_.probes_.end() && request.path != "/metrics") {
      return Say(
          404,
          "this port has /metrics, /healthz and /readyz; the API is on --listen and --listen_http");
    }
    if (request.method != "GET" && request.method != "HEAD") {
      return Say(405, "the method must be GET or HEAD", "Allow: GET, HEAD\r\n");
    }
    if (probe == server_.probes_.end())
      return server_.AwaitScrape({connection_.shared_from_this(), this});
    const absl::Status status = probe->second();
    status.ok() ? Say(200, "ok") : Reject(503, status);
  }

  void Reject(int http_status, const absl::Status& cause) override {
    Say(http_status, cause.message());
  }

  void Say(int http_status, std::string_view line, std::string_view headers = "") {
    Reply(http_status, "text/plain; charset=utf-8",
          absl::Cord(std::string_view{absl::StrCat(line, "\n")}), headers);
  }

  PageServer& server_;
};

// The connections take far less than they are counted at, which leaves a few MiB for their sockets.
PageServer::PageServer(std::map<std::string, Probe> probes, Metrics& metrics)
    : probes_(std::move(probes)),
      metrics_(metrics),
      memory_(kMaxConnections * kConnectionBytes + 2 * kMiB, unserved_) {}

PageServer::~PageServer() {
  if (loop_ == nullptr) return;
  loop_->Stop();
  // Its tasks hold connections, which must go first.
  loop_.reset();
}

absl::StatusOr<std::string> PageServer::Start(const TcpAddress& address, Descriptor bound) {
  RANDEN_ASSIGN_OR_RETURN(loop_, Loop::Make());
  connections_.emplace(Connections::Options{.loops = {loop_.get()},
                                            .memory = memory_,
                                            .max_connections = kMaxConnections,
                                            .remedy = "these are the metrics port's",
                                            .stall_seconds = kStallSeconds},
                       unserved_);
  listener_.emplace(*loop_, *connections_, Port{.open = [this](Connection& connection) {
    return std::make_unique<Visit>(*this, connection);
  }});
  RANDEN_ASSIGN_OR_RETURN(std::string name, listener_->ListenOn(address, std::move(bound)));
  loop_->PostEachSecond([this] { connections_->Tick(); });
  loop_->Start("metrics");
  return name;
}

void PageServer::AwaitScrape(const std::shared_ptr<Visit>& visit) {
  next_.readers.push_back(visit);
  if (next_.readers.size() == 1)
    loop_->PostAfter(next_due_ - loop_->Now(), {}, [this] { Scrape(); });
}

void PageServer::Scrape() {
  const Clock::time_point start = loop_->Now();
  const absl::Cord text(std::string_view{metrics_.Scrape()});
  // Pages take a quarter of the loop's time at most.
  next_due_ = start + 4 * (loop_->Now() - start);
  for (const std::weak_ptr<Visit>& reader : next_.readers) {
    if (const std::shared_ptr<Visit> visit = reader.lock()) visit->Send(text);
  }
  for (; sent_bytes_ > kMostUnreadBytes; sent_.pop_front()) {
    for (const std::weak_ptr<Visit>& reader : sent_.front().readers) {
      if (const std::shared_ptr<Visit> visit = reader.lock()) visit->Dismiss();
    }
    sent_bytes_ -= sent_.front().bytes;
  }
  sent_bytes_ += next_.bytes = text.size();
  sent_.push_back(std::exchange(next_, {}));
}

}  // namespace randen
