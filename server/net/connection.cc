#include "server/net/connection.h"

#include <sys/epoll.h>

#include <chrono>
#include <utility>

#include "core/keys/secret.h"
#include "core/status_macros.h"
#include "server/net/connections.h"

namespace randen {
namespace {

constexpr size_t kReadBytes = 16 << 10;
constexpr int kHandshakeSeconds = 20;
// A client that has taken no byte for this long has stopped reading, and is not just slow.
constexpr int kStoppedSeconds = 2;
// If the socket were closed with input unread, the client could lose the last that was sent to it.
constexpr std::chrono::milliseconds kLinger(500);
constexpr Clock::time_point kNotIdle = Clock::time_point::max();

}  // namespace

Connection::Connection(Connections& owner, const Port& port, Loop& loop, uint64_t id, Socket socket,
                       Budget::Lease memory)
    : owner_(owner),
      port_(port),
      loop_(loop),
      share_{Share::kStranger, id},
      idle_since_(loop.Now()),
      socket_(std::move(socket)),
      memory_(std::move(memory)) {}

void Connection::Post(Share share, Loop::Task task) {
  loop_.Post(share, [self = shared_from_this(), task = std::move(task)]() mutable { task(); });
}

void Connection::Start() {
  Post(share_, [this] {
    if (state_ == State::kHandshaking) WatchSocket(false).ok() ? Pump() : Close();
  });
}

void Connection::SetCaller(uint64_t id, std::string name) {
  share_.caller = id;
  caller_name_ = std::move(name);
}

absl::Status Connection::WatchSocket(bool for_room) {
  watching_for_room_ = for_room;
  return loop_.Watch(socket_.descriptor(), EPOLLIN | EPOLLRDHUP | (for_room ? EPOLLOUT : 0), *this);
}

void Connection::OnReady(uint32_t events) {
  socket_.NoteEvents(events);
  Wake();
}

void Connection::Wake() {
  if (state_ == State::kOpen && !HasWork()) return;
  if (!std::exchange(pump_posted_, true))
    loop_.Post(share_, [self = shared_from_this()] { self->Pump(); });
}

// The next pump is posted last, so the calls that this one starts run before more are read.
void Connection::Pump() {
  pump_posted_ = true;
  absl::Status status = state_ == State::kHandshaking ? Handshake() : Exchange();
  if (status.ok() && state_ != State::kClosed && socket_.full() && !watching_for_room_) {
    status = WatchSocket(true);
  }
  if (!status.ok()) Close();
  pump_posted_ = false;
  if (HasWork()) Wake();
  NoteActivity();
}

absl::Status Connection::Handshake() {
  const absl::StatusOr<bool> done = socket_.Handshake();
  if (absl::IsUnauthenticated(done.status())) owner_.OnHandshakeFailed(*this, done.status());
  RANDEN_RETURN_IF_ERROR(done.status());
  if (!*done) {
    if (stage_ == Stage::kSilent && socket_.answered_hello()) {
      owner_.SetStage(*this, stage_ = Stage::kStranger);
    }
    return absl::OkStatus();
  }
  state_ = State::kOpen;
  silent_seconds_ = 0;
  idle_since_ = loop_.Now();
  protocol_ = port_.open(*this);
  stage_ = share_.caller == Share::kStranger ? Stage::kStranger : Stage::kCaller;
  if (!owner_.SetStage(*this, stage_)) Leave(protocol_->Farewell("the server is full"));
  return absl::OkStatus();
}

// A protocol that is busy with a call reads nothing, and so would not find that its client has
// gone.
bool Connection::IsDeserted() const {
  return state_ == State::kOpen && socket_.broken() && !protocol_->CanReceive();
}

absl::Status Connection::Exchange() {
  if (IsDeserted()) return absl::UnavailableError("the client has gone");
  // gRPC writes one reply at once and gathers the rest meanwhile, so a second write often follows.
  for (int i = 0; i < 2 && CanSend(); ++i) RANDEN_RETURN_IF_ERROR(Send());
  if (!CanReceive()) return absl::OkStatus();
  RANDEN_RETURN_IF_ERROR(Receive());
  return CanSend() ? Send() : absl::OkStatus();
}

bool Connection::CanSend() const {
  return state_ == State::kOpen && socket_.may_have_room() &&
         (!output_.empty() || protocol_->HasOutput());
}

absl::Status Connection::Send() {
  if (output_.empty()) output_ = protocol_->TakeOutput();
  RANDEN_ASSIGN_OR_RETURN(const size_t sent, socket_.Write(output_, share_));
  bytes_moved_ += sent;
  if (output_.empty()) protocol_->OnSent();
  return absl::OkStatus();
}

bool Connection::CanReceive() const {
  if (state_ == State::kLingering) return socket_.may_have_input();
  return state_ == State::kOpen && protocol_->CanReceive() &&
         (socket_.may_have_input() || !needs_input_);
}

absl::Status Connection::Receive() {
  char buffer[Protocol::kLookahead + kReadBytes];
  size_t size = input_.copy(buffer, sizeof buffer);
  if (needs_input_) {
    const absl::StatusOr<size_t> got = socket_.Read({buffer + size, sizeof buffer - size});
    // A client that has closed only its sending side may still be reading the last reply.
    if (!got.ok() && state_ == State::kLingering && socket_.backlog().leased()) return {};
    RANDEN_RETURN_IF_ERROR(got.status());
    if (*got == 0) return absl::OkStatus();
    size += *got;
    bytes_moved_ += *got;
  }
  const size_t taken = state_ == State::kOpen ? protocol_->Receive({buffer, size}) : size;
  std::string(buffer + taken, state_ == State::kOpen ? size - taken : 0).swap(input_);
  Wipe(buffer, size);
  needs_input_ = taken == 0 || input_.empty();
  return absl::OkStatus();
}

bool Connection::IsActive() const {
  return state_ == State::kOpen && stage_ == Stage::kCaller && protocol_->IsActive();
}

void Connection::NoteCall() {
  if (stage_ != Stage::kCaller || idle_since() == kNotIdle) return;
  owner_.NotePause(loop_.Now() - idle_since());
  idle_since_ = kNotIdle;
}

void Connection::NoteActivity() {
  if (idle_since() == kNotIdle && !IsActive()) idle_since_ = loop_.Now();
}

// All ticks run on the daemon's own share, so that ten thousand of them count as one client.
void Connection::Tick() {
  Post({}, [this] {
    if (state_ == State::kHandshaking && ++silent_seconds_ > kHandshakeSeconds) {
      owner_.OnHandshakeFailed(*this, absl::DeadlineExceededError("it took over 20 s"));
      Close();
    }
    if (state_ == State::kOpen) protocol_->Tick();
    if (state_ == State::kOpen) CheckForStall();
    NoteActivity();
  });
}

void Connection::CheckForStall() {
  Backlog& backlog = socket_.backlog();
  if (output_.empty()) backlog.Settle();
  if (!protocol_->NeedsReader() && output_.empty() && !backlog.leased()) {
    silent_seconds_ = 0;
    // Otherwise each read of the client's would wake the loop.
    if (watching_for_room_) WatchSocket(false).IgnoreError();
    return Wake();
  }
  if (backlog.TakeProgress()) NoteSignOfReading();
  const bool stopped = ++silent_seconds_ > kStoppedSeconds && socket_.full();
  if (silent_seconds_ > owner_.stall_seconds() || (stopped && !backlog.CountAll(share_))) {
    owner_.OnStalled(*this, silent_seconds_ - 1);
    return Close();
  }
  // A client that has only paused a stream answers this.
  if (silent_seconds_ == owner_.stall_seconds() / 3) protocol_->Ping();
  // The kernel reports room only when there is much of it, which a slow reader takes long to make.
  OnReady(EPOLLOUT);
}

// The task is queued behind the connection's first read, so a client whose greeting has arrived is
// not taken for a silent one.
void Connection::EvictIfIdle(Stage stage) {
  Post({Share::kStranger, share_.connection}, [this, stage] {
    if (state_ == State::kLingering || state_ == State::kClosed) return;
    const bool is_caller = stage_ == Stage::kCaller;
    if (stage_ != stage || (is_caller && (IsActive() || !output_.empty() || CanReceive()))) {
      owner_.SetStage(*this, stage_);
      return;
    }
    owner_.OnEvicted();
    is_caller ? Leave(protocol_->Farewell("idle, and the server is full")) : Close();
  });
}

void Connection::Drain() {
  Post({}, [this] {
    if (state_ != State::kOpen) return;
    protocol_->Drain();
    Wake();
  });
}

void Connection::Dismiss(std::string reason) {
  Post({}, [this, reason = std::move(reason)] {
    Leave(state_ == State::kOpen ? protocol_->Farewell(reason) : "");
  });
}

void Connection::Leave(std::string_view last_bytes) {
  if (state_ == State::kLingering) return;
  // Output that waits may be cut short in a frame, and may hold results.
  if (state_ != State::kOpen || !output_.empty()) return Close();
  if (Output last = {last_bytes}; !socket_.Write(last, share_).ok()) return Close();
  socket_.EndOutput();
  CloseProtocol();
  state_ = State::kLingering;
  owner_.OnLeaving(*this);
  Linger(loop_.Now() + std::chrono::seconds(owner_.stall_seconds()));
  Wake();
}

// Until the deadline, a slow client may still read what the kernel holds for it under its lease.
void Connection::Linger(Clock::time_point deadline) {
  loop_.PostAfter(kLinger, {}, [this, deadline, self = shared_from_this()] {
    socket_.backlog().Settle();
    socket_.backlog().leased() && loop_.Now() < deadline ? Linger(deadline) : Close();
  });
}

void Connection::CloseProtocol() {
  output_.clear();
  input_.clear();
  needs_input_ = true;
  memory_.reset();
  if (state_ == State::kOpen) protocol_->OnClosed();
}

void Connection::Close() {
  if (state_ == State::kClosed) return;
  CloseProtocol();
  state_ = State::kClosed;
  // The kernel would go on holding the output of a client that doesn't read, outside every budget.
  socket_.backlog().Settle();
  if (socket_.full() || socket_.backlog().leased()) socket_.AbandonOutput();
  socket_ = Socket();
  owner_.OnClosed(*this);
}

}  // namespace randen
