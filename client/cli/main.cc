#include <getopt.h>

#include <cstdio>
#include <iostream>
#include <string_view>

#include "absl/strings/numbers.h"
#include "core/status_macros.h"
#include "server/draws/byte_stream.h"

namespace randen {
namespace {

absl::Status Run(int argc, char** argv) {
  const absl::Status usage = absl::InvalidArgumentError(
      "usage: randen [--seed S] [--path P]... [--draw N] [--generator trivium] bytes [SIZE]");
  const option options[] = {{"seed", required_argument, nullptr, 's'},
                            {"path", required_argument, nullptr, 'p'},
                            {"draw", required_argument, nullptr, 'd'},
                            {"generator", required_argument, nullptr, 'g'},
                            {}};
  v1::StreamBytesRequest request;
  uint64_t number = 0;
  for (int code = 0; (code = getopt_long(argc, argv, "", options, nullptr)) != -1;) {
    if (code == 's') {
      request.mutable_session()->set_seed(optarg);
    } else if (code == 'p') {
      request.mutable_session()->add_path(optarg);
    } else if (code == 'd' && absl::SimpleAtoi(optarg, &number)) {
      request.mutable_session()->set_draw(number);
    } else if (code == 'g' && std::string_view(optarg) == "trivium") {
      request.mutable_session()->set_generator(v1::GENERATOR_TRIVIUM);
    } else {
      return usage;
    }
  }
  if (optind == argc || std::string_view(argv[optind]) != "bytes") return usage;
  if (optind + 1 == argc) {
    request.set_unbounded(true);
  } else if (absl::SimpleAtoi(argv[optind + 1], &number)) {
    request.set_size(number);
  } else {
    return usage;
  }
  const Drawer drawer({});
  RANDEN_ASSIGN_OR_RETURN(ByteStream stream, ByteStream::Open(drawer, request));
  while (stream.next_size() > 0) {
    v1::StreamBytesResponse chunk;
    RANDEN_RETURN_IF_ERROR(stream.Next(chunk));
    for (const std::string_view part : chunk.data().Chunks()) {
      if (std::fwrite(part.data(), part.size(), 1, stdout) != 1) {
        return absl::ErrnoToStatus(errno, "write error");
      }
    }
  }
  return std::fflush(stdout) == 0 ? absl::OkStatus() : absl::ErrnoToStatus(errno, "write error");
}

}  // namespace
}  // namespace randen

int main(int argc, char** argv) {
  const absl::Status status = randen::Run(argc, argv);
  if (status.ok()) return 0;
  std::cerr << "randen: " << status.message() << '\n';
  return 1;
}
