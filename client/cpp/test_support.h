#pragma once

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/log/check.h"
#include "absl/status/statusor.h"
#include "client/cpp/client.h"

namespace randen {

template <class T>
T Unwrap(absl::StatusOr<T> result) {
  CHECK_OK(result.status());
  return *std::move(result);
}

// The real daemon, on a socket of its own.
class TestDaemon {
 public:
  explicit TestDaemon(std::string_view key_hex = {}, std::string_view sessions = "all") {
    // Bazel's own directories can pass the 107 characters that a socket's path may have.
    CHECK(mkdtemp(directory_.data()) != nullptr);
    address_ = "unix:" + directory_ + "/socket";
    command_ = {"server/randend", "--listen=" + address_,
                "--metrics=", "--sessions=" + std::string(sessions)};
    if (!key_hex.empty()) {
      std::filesystem::create_directory(keys());
      std::ofstream(keys() / "current") << key_hex;
      command_.push_back("--keys=" + keys().native());
    }
    Start();
  }
  TestDaemon(const TestDaemon&) = delete;
  TestDaemon& operator=(const TestDaemon&) = delete;
  ~TestDaemon() {
    Kill();
    std::filesystem::remove_all(directory_);
  }

  std::filesystem::path keys() const { return directory_ + "/keys"; }

  Client Connect(const ConnectOptions& options = {.timeout = absl::Minutes(2)}) const {
    return Unwrap(Client::Connect(address_, options));
  }

  // It doesn't wait for the daemon: clients do.
  void Start() {
    std::vector<char*> argv(command_.size() + 1);
    for (size_t i = 0; i < command_.size(); ++i) argv[i] = command_[i].data();
    CHECK_EQ(posix_spawn(&process_, argv[0], nullptr, nullptr, argv.data(), environ), 0);
  }

  // For the next Start.
  void ForgetKeys() {
    std::erase_if(command_, [](const std::string& flag) { return flag.starts_with("--keys="); });
  }

  void Freeze() const {
    kill(process_, SIGSTOP);
    waitpid(process_, nullptr, WUNTRACED);
  }

  void Kill() {
    if (process_ == 0) return;
    kill(process_, SIGKILL);
    waitpid(std::exchange(process_, 0), nullptr, 0);
  }

 private:
  std::string directory_ = "/tmp/randend-XXXXXX";
  std::string address_;
  std::vector<std::string> command_;
  pid_t process_ = 0;
};

// Runs `check` in a forked child, and says if it returned true there.
template <class Check>
bool HoldsInChild(Check check) {
  const pid_t child = fork();
  if (child == 0) _exit(check() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

}  // namespace randen
