#include "server/grpc/engine.h"

#include <algorithm>
#include <utility>

#include "grpc/grpc.h"

namespace randen {
namespace {

namespace event_engine = grpc_event_engine::experimental;

absl::Status NoNetwork() { return absl::UnimplementedError("gRPC opens no sockets in randend"); }

}  // namespace

void Engine::Start(std::vector<Loop*> loops) {
  auto engine = std::make_shared<Engine>();
  engine->loops_ = std::move(loops);
  event_engine::SetDefaultEventEngine(engine);
  // With no grpc_shutdown to match, which would wait for the loops.
  grpc_init();
}

size_t Engine::Here() const {
  const auto loop = std::ranges::find(loops_, Loop::Current());
  return loop == loops_.end() ? 0 : loop - loops_.begin();
}

void Engine::Run(Closure* closure) {
  Run([closure] { closure->Run(); });
}

void Engine::Run(Loop::Task task) { loops_[Here()]->Post(Loop::CurrentShare(), std::move(task)); }

Engine::TaskHandle Engine::RunAfter(Duration delay, Closure* closure) {
  return RunAfter(delay, [closure] { closure->Run(); });
}

// A handle holds the timer's time, and its number joined with the loop's.
Engine::TaskHandle Engine::RunAfter(Duration delay, Loop::Task task) {
  const size_t loop = Here();
  const auto [due, number] = loops_[loop]->PostAfter(delay, Loop::CurrentShare(), std::move(task));
  return {{due.time_since_epoch().count(), static_cast<intptr_t>(number * loops_.size() + loop)}};
}

bool Engine::Cancel(TaskHandle handle) {
  const Clock::time_point due{Clock::duration(handle.keys[0])};
  const uint64_t joined = handle.keys[1];
  return loops_[joined % loops_.size()]->Cancel({due, joined / loops_.size()});
}

absl::StatusOr<std::unique_ptr<Engine::Listener>> Engine::CreateListener(
    Listener::AcceptCallback, absl::AnyInvocable<void(absl::Status)>,
    const event_engine::EndpointConfig&, std::unique_ptr<event_engine::MemoryAllocatorFactory>) {
  return NoNetwork();
}

Engine::ConnectionHandle Engine::Connect(OnConnectCallback on_connect, const ResolvedAddress&,
                                         const event_engine::EndpointConfig&,
                                         event_engine::MemoryAllocator, Duration) {
  Run([on_connect = std::move(on_connect)]() mutable { on_connect(NoNetwork()); });
  return ConnectionHandle::kInvalid;
}

absl::StatusOr<std::unique_ptr<Engine::DNSResolver>> Engine::GetDNSResolver(
    const DNSResolver::ResolverOptions&) {
  return NoNetwork();
}

}  // namespace randen
