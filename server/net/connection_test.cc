#include "server/net/connection.h"

#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "server/testing.h"

namespace randen {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

// Sends each line back, and a megabyte for the line "!". After the line "+" it has a call open.
class Echo final : public Protocol {
 public:
  explicit Echo(Connection& connection) : connection_(connection) {
    connection.SetCaller(Share::kEverybody, "echo");
  }

 private:
  bool CanReceive() const override { return reply_.empty(); }
  size_t Receive(std::string_view bytes) override {
    const std::string_view line = bytes.substr(0, bytes.find('\n') + 1);
    if (!line.empty()) connection_.NoteCall();
    active_ = line == "+\n";
    reply_ = line == "!\n" ? std::string(kMiB, 'x') : std::string(line);
    return line.size();
  }
  bool HasOutput() const override { return !reply_.empty(); }
  Output TakeOutput() override { return {reply_}; }
  void OnSent() override { reply_.clear(); }
  bool IsActive() const override { return active_; }
  void Tick() override {}
  void Drain() override {}
  std::string Farewell(std::string_view reason) override { return std::string(reason); }
  void OnClosed() override {}

  Connection& connection_;
  std::string reply_;
  bool active_ = false;
};

class ConnectionTest : public testing::Test {
 protected:
  Descriptor Greet(std::string_view line = "hi\n") {
    Descriptor client = server_.Connect(port_);
    server_.Send(client, line);
    return client;
  }
  bool IsServed(const Descriptor& client) {
    server_.Send(client, "again\n");
    return server_.Receive(client).ends_with("again\n");
  }

  const Port port_ = {.path = "socket", .open = [](Connection& connection) {
                        return std::make_unique<Echo>(connection);
                      }};
  TestServer server_{2};
};

TEST_F(ConnectionTest, InputThatIsNotTakenIsOfferedAgain) {
  const Descriptor client = Greet("one\ntwo\nthr");
  EXPECT_EQ(server_.Receive(client), "one\ntwo\n");
  server_.Send(client, "ee\n");
  EXPECT_EQ(server_.Receive(client), "three\n");
}

TEST_F(ConnectionTest, ASilentClientGetsTwentySecondsAndAnIdleOneAnyTime) {
  const Descriptor silent = Greet(""), idle = Greet();
  server_.Pass(20);
  EXPECT_EQ(server_.Receive(silent), "");
  server_.Pass(100);
  EXPECT_EQ(server_.Receive(silent), TestServer::kClosed);
  EXPECT_TRUE(IsServed(idle));
}

TEST_F(ConnectionTest, AStoppedReaderIsClosedAndASlowOneIsNot) {
  const Descriptor stopped = Greet("!\n"), slow = Greet("!\n");
  for (int i = 0; i < TestServer::kStallSeconds + 1; ++i) {
    EXPECT_THAT(server_.metrics.Scrape(), HasSubstr("{reason=\"stalled\"} 0"));
    server_.Receive(slow, 64 << 10);
    server_.Pass(1);
  }
  EXPECT_THAT(server_.Receive(stopped), EndsWith(TestServer::kClosed));
  EXPECT_TRUE(IsServed(slow));
  server_.Pass(1);
  EXPECT_EQ(server_.resources.memory.sockets.used(), 0);
  EXPECT_EQ(server_.resources.memory.connections.used(), kConnectionBytes);
}

TEST_F(ConnectionTest, AClientThatAlwaysHasAReplyWaitingIsReading) {
  const Descriptor client = Greet();
  const std::string line = std::string(7000, 'x') + "\n";
  for (int i = 0; i < 3 * TestServer::kStallSeconds; ++i) {
    for (int lines = 0; lines < 4; ++lines) server_.Send(client, line);
    server_.Pass(1);
    ASSERT_THAT(server_.Receive(client), EndsWith(line));
  }
}

TEST_F(ConnectionTest, AtTheCapOnlyAnIdleClientMakesRoom) {
  const Descriptor active = Greet("+\n"), idle = Greet();
  EXPECT_FALSE(IsServed(Greet()));
  server_.Pass(1);
  EXPECT_TRUE(IsServed(Greet()));
  EXPECT_EQ(server_.Receive(idle), "hi\nidle, and the server is full<closed>");
  EXPECT_TRUE(IsServed(active));
}

TEST_F(ConnectionTest, ClientsThatAreOnlySlowKeepTheirSlots) {
  const Descriptor one = Greet(), two = Greet();
  server_.Pass(4);
  for (int round = 0; round < 3; ++round) {
    EXPECT_TRUE(IsServed(one) && IsServed(two));
    server_.Pass(4);
    EXPECT_FALSE(IsServed(Greet()));
  }
  server_.Pass(3);
  EXPECT_TRUE(IsServed(Greet()));
}

}  // namespace
}  // namespace randen
