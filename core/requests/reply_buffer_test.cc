#include "core/requests/reply_buffer.h"

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "gmock/gmock.h"

namespace randen {
namespace {

TEST(ReplyBuffer, WorksInAChildForkedWhileAnotherThreadUsesThePool) {
  constexpr size_t kPooled = 64 << 10;
  ASSERT_TRUE(ReplyBuffer::Allocate(kPooled).ok());
  const std::jthread neighbour([](const std::stop_token& stop) {
    // Unmapping holds the pool's lock for most of each turn.
    while (!stop.stop_requested() && ReplyBuffer::Allocate(kPooled).ok())
      ReplyBuffer::ReleaseIdle();
  });
  for (int i = 0; i < 100; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      ReplyBuffer::ReleaseIdle();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace randen
