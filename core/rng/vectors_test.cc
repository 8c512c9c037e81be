// Takes the model's vectors through the C interface, as another language would.
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <list>
#include <sstream>
#include <string>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "core/rng/c_api.h"
#include "gmock/gmock.h"

namespace randen {
namespace {

using google::protobuf::Value;
using testing::HasSubstr;

Value ParseJson(std::string_view json) {
  Value value;
  CHECK_OK(google::protobuf::util::JsonStringToMessage(json, &value));
  return value;
}

bool Has(const Value& object, const char* name) {
  return object.struct_value().fields().contains(name);
}
const Value& At(const Value& object, const char* name) {
  return object.struct_value().fields().at(name);
}
const auto& List(const Value& object, const char* name) {
  return At(object, name).list_value().values();
}
const std::string& Text(const Value& object, const char* name) {
  return At(object, name).string_value();
}
int Number(const Value& object, const char* name) {
  return static_cast<int>(At(object, name).number_value());
}

class RngVectors : public testing::Test {
 protected:
  RngVectors() {
    std::ostringstream text;
    text << std::ifstream("tests/vectors/rng_v1.json").rdbuf();
    vectors_ = ParseJson(text.view());
    randen_rng_kinds(&out_);
    kinds_ = ParseJson(Out());
  }
  ~RngVectors() override { randen_result_clear(&out_); }

  std::string Out() const { return {reinterpret_cast<const char*>(out_.data), out_.size}; }

  RandenRng* Replay(const std::string& record, bool go_on = false) {
    return randen_rng_replay(record.data(), record.size(), go_on, &out_);
  }

  const Value& KindOf(const Value& step) const {
    return *std::ranges::find(kinds_.list_value().values(), Number(step, "id"),
                              [](const Value& kind) { return Number(kind, "id"); });
  }

  RandenArgument ToArgument(const Value& value, const std::string& type) {
    if (value.has_null_value()) return {RANDEN_DEFAULT};
    if (type == "text") {
      std::string& text = texts_.emplace_back(value.string_value());
      for (const Value& symbol : value.list_value().values())
        text += symbol.string_value() + '\xff';
      return {.type = RANDEN_TEXT, .size = static_cast<uint32_t>(text.size()), .data = text.data()};
    }
    const bool whole = type == "integer";
    const auto bits = [whole](const Value& one) -> int64_t {
      return whole ? std::stoll(one.string_value()) : std::bit_cast<int64_t>(one.number_value());
    };
    if (!value.has_list_value()) return {whole ? RANDEN_INTEGER : RANDEN_REAL, 0, {bits(value)}};
    std::vector<int64_t>& array = arrays_.emplace_back();
    for (const Value& one : value.list_value().values()) array.push_back(bits(one));
    return {.type = whole ? RANDEN_INTEGERS : RANDEN_REALS,
            .size = static_cast<uint32_t>(array.size()),
            .data = array.data()};
  }

  int32_t Run(RandenRng* rng, const Value& step) {
    uint32_t name = 0;
    for (const Value& part : List(step, "name")) {
      name = randen_rng_child(rng, name, part.string_value().data(), part.string_value().size(),
                              &out_);
    }
    const Value& kind = KindOf(step);
    EXPECT_EQ(Text(kind, "name"), Text(step, "kind"));
    std::vector<RandenArgument> arguments;
    for (const Value& value : List(step, "arguments")) {
      arguments.push_back(
          ToArgument(value, Text(List(kind, "parameters")[arguments.size()], "type")));
    }
    for (int left = Has(step, "repeat") ? Number(step, "repeat") : 1; left > 0; --left) {
      if (randen_rng_draw(rng, name, Number(step, "id"), Number(step, "count"), arguments.data(),
                          arguments.size(), &out_) != RANDEN_OK) {
        break;
      }
    }
    return out_.code;
  }

  // The step's values as the C interface gives them.
  std::string Expected(const Value& step) const {
    const std::string& result = Text(KindOf(step), "result");
    std::string bytes;
    const auto add = [&](auto x) { bytes.append(reinterpret_cast<const char*>(&x), sizeof x); };
    for (const Value& value : List(step, "values")) {
      if (result == "bytes") CHECK(absl::HexStringToBytes(value.string_value(), &bytes));
      if (result == "texts") bytes += value.string_value() + '\xff';
      if (result == "integers") add(std::stoll(value.string_value()));
      if (result == "reals") add(value.number_value());
      if (result == "singles") add(static_cast<float>(value.number_value()));
    }
    return bytes;
  }

  void CheckCase(RandenRng* rng, const Value& each) {
    ASSERT_NE(rng, nullptr) << Out();
    for (const Value& step : List(each, "steps")) {
      ASSERT_EQ(Run(rng, step), RANDEN_OK) << Out();
      ASSERT_EQ(Out(), Expected(step)) << step.DebugString();
    }
    EXPECT_EQ(randen_rng_finish(rng, &out_), RANDEN_OK) << Out();
    randen_rng_token(rng, &out_);
    EXPECT_EQ(Out(), Text(each, "token"));
    randen_rng_commitment(rng, &out_);
    EXPECT_EQ(Out(), Text(each, "commitment"));
    for (const bool exported : {false, true}) {
      randen_rng_record(rng, exported, &out_);
      EXPECT_EQ(Out(), Text(each, exported ? "exported" : "record"));
    }
    randen_rng_free(rng, &out_);
  }

  Value vectors_, kinds_;
  RandenResult out_ = {};
  std::list<std::string> texts_;
  std::list<std::vector<int64_t>> arrays_;
};

TEST_F(RngVectors, GiveTheModelsValuesAndRecords) {
  for (const Value& each : List(vectors_, "cases")) {
    SCOPED_TRACE(Text(each, "name"));
    std::string bytes;
    ASSERT_TRUE(absl::HexStringToBytes(Text(each, "rng_key"), &bytes));
    const auto* const key = reinterpret_cast<const uint8_t*>(bytes.data());
    const std::string &token = Text(each, "token"), &record = Text(each, "record");
    CheckCase(randen_rng_open(token.data(), token.size(), key, &out_), each);
    CheckCase(Replay(Text(each, "exported")), each);
    if (Has(each, "seed")) {
      const std::string& seed = Text(each, "seed");
      CheckCase(randen_rng_open_seed(seed.data(), seed.size(), "", 0, nullptr, &out_), each);
      CheckCase(Replay(record), each);
    }
    randen_record_token(record.data(), record.size(), &out_);
    EXPECT_EQ(Out(), token);
    randen_record_export(record.data(), record.size(), key, &out_);
    EXPECT_EQ(Out(), Text(each, "exported"));
  }
}

TEST_F(RngVectors, ShowGivesTheValuesThatWereDrawn) {
  for (const int index : {5, 6}) {
    const Value& each = List(vectors_, "cases")[index];
    const std::string& record = Text(each, "exported");
    ASSERT_EQ(randen_record_show(record.data(), record.size(), 1, &out_), RANDEN_OK);
    const Value shown = ParseJson(Out());
    ASSERT_EQ(List(shown, "draws").size(), List(each, "steps").size());
    for (int i = 0; const Value& step : List(each, "steps")) {
      const Value& draw = List(shown, "draws")[i++];
      if (!Text(draw, "note").empty()) continue;
      Value flat = step;
      auto& values =
          *(*flat.mutable_struct_value()->mutable_fields())["values"].mutable_list_value();
      values.Clear();
      for (const Value& value : List(draw, "values")) {
        value.has_list_value() ? values.MergeFrom(value.list_value())
                               : values.add_values()->MergeFrom(value);
      }
      EXPECT_EQ(Expected(flat), Expected(step)) << Text(draw, "call");
    }
  }
}

TEST_F(RngVectors, DivergeWhereTheyShould) {
  for (const Value& each : List(vectors_, "divergences")) {
    SCOPED_TRACE(Text(each, "name"));
    const Value& base = *std::ranges::find(List(vectors_, "cases"), Text(each, "case"),
                                           [](const Value& one) { return Text(one, "name"); });
    std::vector<Value> steps(List(base, "steps").begin(), List(base, "steps").end());
    const auto at = steps.begin() + Number(each, "at");
    steps.insert(steps.erase(at, at + Number(each, "remove")), List(each, "insert").begin(),
                 List(each, "insert").end());
    for (const bool go_on : {false, true}) {
      RandenRng* const rng = Replay(Text(base, "exported"), go_on);
      int done = 0;
      while (done < std::ssize(steps) && Run(rng, steps[done]) == RANDEN_OK) ++done;
      const bool at_finish = go_on || Text(each, "fails_at") == "finish";
      EXPECT_EQ(done, at_finish ? steps.size() : Number(each, "fails_at"));
      if (at_finish) randen_rng_finish(rng, &out_);
      EXPECT_EQ(out_.code, RANDEN_DIVERGED);
      for (const Value& text : List(each, "mentions"))
        EXPECT_THAT(Out(), HasSubstr(text.string_value()));
      randen_rng_free(rng, nullptr);
    }
  }
}

TEST_F(RngVectors, RefuseBadRecordsOnly) {
  for (const Value& each : List(vectors_, "bad_records")) {
    EXPECT_EQ(Replay(Text(each, "record")), nullptr) << Text(each, "name");
    EXPECT_THAT(Out(), HasSubstr(Text(each, "mentions"))) << Text(each, "name");
  }
  for (const Value& saved : List(vectors_, "same_records")) {
    CheckCase(Replay(saved.string_value()), List(vectors_, "cases")[0]);
  }
}

TEST_F(RngVectors, TokenHelpersAgreeWithTheSessions) {
  const std::string want = Text(List(vectors_, "cases")[2], "token");
  randen_token_describe(want.data(), want.size(), &out_);
  const Value described = ParseJson(Out());
  EXPECT_EQ(Text(described, "kind"), "keyed");
  randen_token_new("request-81", 10, Text(described, "key_id").data(), 16, &out_);
  std::string token = Out();
  EXPECT_EQ(randen_rng_open(token.data(), token.size(), nullptr, &out_), nullptr);
  EXPECT_EQ(out_.code, RANDEN_NEEDS_KEY);
  for (const Value& part : List(described, "path")) {
    const std::string& name = part.string_value();
    randen_token_child(token.data(), token.size(), name.data(), name.size(), &out_);
    token = Out();
  }
  EXPECT_EQ(token, want);
  randen_token_child(token.data(), token.size(), "randen.rng", 10, &out_);
  const std::string of_key = Out();
  randen_token_of_rng_key(token.data(), token.size(), &out_);
  EXPECT_EQ(Out(), of_key);
  randen_token_at(token.data(), token.size(), 3, &out_);
  token = Out();
  EXPECT_EQ(randen_token_of_rng_key(token.data(), token.size(), &out_), RANDEN_INVALID);
  EXPECT_THAT(Out(), HasSubstr("draw 3"));
}

}  // namespace
}  // namespace randen
