// The parameters of `randen numbers`: those on the command line, and those in a table's columns.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "client/cli/input.h"
#include "client/cli/lists/list.h"
#include "proto/randen/v1/random.pb.h"

namespace randen::cli {

struct Parameters {
  // It has the distribution with the parameters that are given once, and an empty entry of `each`
  // for each of `columns`.
  v1::GetNumbersRequest request;
  std::vector<std::string_view> columns;
  // For each column, whether its parameter is a whole number.
  std::vector<bool> whole;
};

absl::StatusOr<Parameters> ChosenParameters(const CommandLine& arguments);

// Some rows of a table of units or parameters.
struct ParameterRows {
  // The request for one row alone, with its parameters given once.
  v1::GetNumbersRequest RequestOfRow(size_t row) const;

  const Parameters& parameters;
  // Its `units` and `each` hold the rows. The rest of it is kept from one call of `use` to the
  // next.
  v1::GetNumbersRequest request;
  // A cell of each row, which tells its line.
  std::span<const ListEntry> cells;
};

// Hands out the table's rows as they arrive.
absl::Status ReadParameterRows(const CommandLine& arguments, Input& input,
                               const Parameters& parameters,
                               absl::FunctionRef<absl::Status(ParameterRows&)> use);

}  // namespace randen::cli
