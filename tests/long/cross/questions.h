// Reads from standard input what questions.py writes. It needs no Protocol Buffers.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <iostream>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/log/check.h"
#include "absl/strings/escaping.h"
#include "core/distributions/numbers.h"
#include "core/distributions/seeded.h"

namespace randen::questions {

inline uint64_t Number() {
  uint64_t number = 0;
  CHECK(std::cin >> number);
  return number;
}

inline int64_t Integer() { return static_cast<int64_t>(Number()); }

inline double Real() { return std::bit_cast<double>(Number()); }

// An "x" and then hex.
inline std::string Bytes() {
  std::string word, bytes;
  CHECK(std::cin >> word && absl::HexStringToBytes(word.substr(1), &bytes));
  return bytes;
}

template <class T>
std::vector<T> List(T (*read)()) {
  std::vector<T> list(Number());
  for (T& element : list) element = read();
  return list;
}

// A distribution and its arguments, which making one reads.
class NumbersQuestion {
 public:
  NumbersQuestion() : distribution_(FindDistribution(Bytes())) {
    CHECK(distribution_ != nullptr);
    for (const Parameter& parameter : distribution_->parameters) {
      CHECK_EQ(Bytes(), parameter.name);
      arguments_.push_back(parameter.type == Parameter::Type::kInteger ? Read(Integer, integers_)
                                                                       : Read(Real, reals_));
    }
  }
  NumbersQuestion(const NumbersQuestion&) = delete;
  NumbersQuestion& operator=(const NumbersQuestion&) = delete;

  // The result points into this object.
  Numbers Check(size_t count) const { return CheckAs(*distribution_, count); }
  Numbers CheckForUnits(size_t count) const { return CheckAs(SeededForm(*distribution_), count); }

 private:
  Numbers CheckAs(const Distribution& form, size_t count) const {
    return Numbers::Of(form, arguments_, count).value();
  }

  template <class T>
  static Argument Read(T (*read)(), std::deque<std::vector<T>>& arrays) {
    const std::string form = Bytes();
    if (form == "default") return {};
    if (form == "number") return read();
    return std::span<const T>(arrays.emplace_back(List(read)));
  }

  const Distribution* distribution_;
  std::vector<Argument> arguments_;
  std::deque<std::vector<int64_t>> integers_;
  std::deque<std::vector<double>> reals_;
};

}  // namespace randen::questions
