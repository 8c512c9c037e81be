#include "server/http/request_parser.h"

#include <boost/beast/http/basic_parser.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "server/net/protocol.h"

namespace randen {
namespace {

namespace http = boost::beast::http;
using Error = boost::beast::error_code;
using Text = boost::beast::string_view;

std::string Token(std::string_view value) {
  return absl::AsciiStrToLower(absl::StripAsciiWhitespace(value.substr(0, value.find(';'))));
}

}  // namespace

class RequestParser::Beast final : public http::basic_parser<true> {
 public:
  Beast() {
    header_limit(Protocol::kLookahead);
    body_limit(boost::none);
  }

  HttpRequest request;

 private:
  void on_request_impl(http::verb, Text method, Text target, int, Error&) override {
    request.method = method;
    request.path = target.substr(0, target.find('?'));
  }
  void on_field_impl(http::field field, Text name, Text value, Error&) override {
    if (field == http::field::content_type) request.content_type = Token(value);
    if (field == http::field::content_encoding) request.content_encoding = Token(value);
    if (field == http::field::expect) request.expects_continue = true;
    if (absl::EqualsIgnoreCase(name, "connect-timeout-ms")) request.timeout = value;
    request.from_browser |=
        field == http::field::origin || absl::EqualsIgnoreCase(name, "sec-fetch-site");
    if (field == http::field::transfer_encoding) transfer_encoding_ += Token(value);
  }
  void on_header_impl(Error& error) override {
    request.keep_alive = keep_alive();
    if (!chunked()) request.body_bytes = content_length().value_or(0);
    // With any other encoding, a proxy and we might disagree on where the body ends.
    if (transfer_encoding_ != (chunked() ? "chunked" : ""))
      error = http::error::bad_transfer_encoding;
  }
  size_t on_body_impl(Text bytes, Error&) override {
    request.body.Append(std::string_view(bytes));
    return bytes.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text bytes, Error& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int, Text, int, Error&) override {}
  void on_trailer_field_impl(http::field, Text, Text, Error&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Error&) override {}
  void on_chunk_header_impl(uint64_t, Text, Error&) override {}
  void on_finish_impl(Error&) override {}

  std::string transfer_encoding_;
};

struct RequestParser::State {
  std::optional<Beast> parser{std::in_place};
};

RequestParser::RequestParser() : state_(std::make_unique<State>()) {}
RequestParser::~RequestParser() = default;

absl::StatusOr<size_t> RequestParser::Read(std::string_view bytes) {
  Error error;
  const size_t taken =
      state_->parser->put(boost::asio::const_buffer(bytes.data(), bytes.size()), error);
  if (error == http::error::header_limit ||
      (error == http::error::need_more && taken == 0 && bytes.size() >= Protocol::kLookahead)) {
    return absl::OutOfRangeError("the request's headers are longer than 8 KiB");
  }
  if (!error || error == http::error::need_more) return taken;
  return absl::InvalidArgumentError(
      absl::StrCat("this port speaks HTTP/1.1, and the request has a fault: ", error.message()));
}

bool RequestParser::has_begun() const { return state_->parser->got_some(); }
bool RequestParser::has_head() const { return state_->parser->is_header_done(); }
bool RequestParser::done() const { return state_->parser->is_done(); }
HttpRequest& RequestParser::request() { return state_->parser->request; }
void RequestParser::Reset() { state_->parser.emplace(); }

}  // namespace randen
