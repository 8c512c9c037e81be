// `randen numbers`. A new distribution in random.proto needs no code here.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/distributions.h"
#include "client/cli/global_options.h"
#include "client/cli/lists/list.h"
#include "client/cli/lists/number_column.h"
#include "client/cli/output.h"
#include "client/cli/parameters.h"
#include "client/cli/slice_options.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

// What the values of a distribution look like.
struct ValueShape {
  bool whole = false;
  // Numbers in a value.
  uint32_t dimension = 1;
};

// A request for no values checks the parameters, and its reply shows the shape. Such trials run
// in this process, and cost no round trip.
void AddTrial(const v1::GetNumbersRequest& request, v1::BatchRequest& batch) {
  v1::GetNumbersRequest& trial = *batch.add_draws()->mutable_get_numbers() = request;
  trial.set_count(0);
  trial.set_packed(true);
}

absl::Status StatusOf(const v1::BatchResponse::Result& result) {
  return {static_cast<absl::StatusCode>(result.error().code()), result.error().message()};
}

absl::StatusOr<ValueShape> ShapeOf(const v1::GetNumbersRequest& request) {
  v1::BatchRequest batch;
  AddTrial(request, batch);
  RANDEN_ASSIGN_OR_RETURN(const v1::BatchResponse reply, Client::InProcess().Batch(batch));
  RANDEN_RETURN_IF_ERROR(StatusOf(reply.results(0)));
  const v1::GetNumbersResponse& numbers = reply.results(0).get_numbers();
  const bool whole = numbers.packed().element() == v1::Packed::ELEMENT_INTEGER;
  return ValueShape{whole, std::max(numbers.dimension(), 1U)};
}

// Writes a value a line, after its unit if it has one. Tabs part the numbers of a vector.
template <class T>
absl::Status WriteValuesAs(const Draw& draw, const v1::GetNumbersRequest& request, Slice slice,
                           uint32_t dimension, Output& output) {
  const auto& units = request.units();
  auto unit = units.begin();
  uint32_t position = 0;
  const auto write = [&](std::span<const T> piece) {
    if (dimension == 1 && units.empty()) return output.WriteNumbers(piece);
    for (const T& number : piece) {
      if (position == 0 && !units.empty()) output.WriteLine(*unit++, '\t');
      position = position + 1 == dimension ? 0 : position + 1;
      output.WriteNumbers(std::span(&number, 1), position == 0 ? '\n' : '\t');
    }
  };
  return output.WriteAll(draw.Numbers<T>(request), slice, write, dimension);
}

absl::Status WriteValues(const Draw& draw, const v1::GetNumbersRequest& request, ValueShape shape,
                         Slice slice, Output& output) {
  const auto write = shape.whole        ? WriteValuesAs<int64_t>
                     : request.single() ? WriteValuesAs<float>
                                        : WriteValuesAs<double>;
  return write(draw, request, slice, shape.dimension, output);
}

// The API's error counts from the start of one request. This one names the line of the file.
absl::Status ErrorOfRow(const Input& input, const ParameterRows& rows, absl::Status error) {
  if (!absl::IsInvalidArgument(error)) return error;
  v1::BatchRequest batch;
  for (size_t row = 0; row < rows.cells.size(); ++row) AddTrial(rows.RequestOfRow(row), batch);
  RANDEN_ASSIGN_OR_RETURN(const v1::BatchResponse reply, Client::InProcess().Batch(batch));
  const auto bad = std::ranges::find_if(reply.results(), &v1::BatchResponse::Result::has_error);
  if (bad == reply.results().end()) return error;
  return input.LineError(rows.cells[bad - reply.results().begin()].line, bad->error().message());
}

absl::Status WriteValueOfEachRow(const CommandLine& arguments, const Draw& draw,
                                 const Parameters& parameters, Output& output) {
  std::optional<ValueShape> shape;
  // If no parameter comes from a row, a wrong one is no row's fault, and an error without any rows.
  if (parameters.columns.empty()) {
    RANDEN_ASSIGN_OR_RETURN(shape, ShapeOf(parameters.request));
  }
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(arguments.Operand(1, "-")));
  const auto write = [&](const ParameterRows& rows) -> absl::Status {
    if (!shape) {
      RANDEN_ASSIGN_OR_RETURN(shape, ShapeOf(rows.RequestOfRow(0)));
    }
    RANDEN_RETURN_IF_ERROR(WriteValues(draw, rows.request, *shape, {}, output));
    // Whoever feeds a pipe may wait for the answer before sending more.
    output.Flush();
    return output.status();
  };
  return ReadParameterRows(arguments, input, parameters, [&](ParameterRows& rows) {
    absl::Status status = ErrorOfRow(input, rows, write(rows));
    if (!draw.session() || arguments.Has("per")) return status;
    rows.request.set_offset(rows.request.offset() + rows.cells.size());
    return status;
  });
}

absl::Status CheckSourceOfParameters(const CommandLine& arguments) {
  if (arguments.Has("per")) {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid("offset", "allows no --per: ids decide the values"));
    return arguments.Forbid("count", "allows no --per: rows are counted");
  }
  RANDEN_RETURN_IF_ERROR(arguments.Forbid("raw", "needs --per"));
  if (arguments.Has("each")) return arguments.Forbid("count", "allows no --each: rows are counted");
  if (arguments.operands().size() > 1) {
    return UsageError(absl::StrCat("extra operand ", Quote(arguments.operands()[1]),
                                   "; a FILE needs --each or --per"));
  }
  for (const Option& option : WithListOptions({kDecimalMarkOption})) {
    RANDEN_RETURN_IF_ERROR(arguments.Forbid(option.name, "needs --each or --per"));
  }
  return absl::OkStatus();
}

absl::Status WriteNumbers(const CommandLine& arguments) {
  RANDEN_RETURN_IF_ERROR(CheckSourceOfParameters(arguments));
  RANDEN_ASSIGN_OR_RETURN(Parameters parameters, ChosenParameters(arguments));
  RANDEN_ASSIGN_OR_RETURN(const Slice slice, ChosenSlice(arguments, 1));
  const bool per_unit = arguments.Has("per");
  RANDEN_ASSIGN_OR_RETURN(const Draw draw,
                          per_unit ? ChosenSessionDraw(arguments) : ChosenDraw(arguments));
  Output output(arguments);
  if (per_unit || arguments.Has("each")) {
    parameters.request.set_offset(slice.offset);
    RANDEN_RETURN_IF_ERROR(WriteValueOfEachRow(arguments, draw, parameters, output));
  } else {
    RANDEN_ASSIGN_OR_RETURN(const ValueShape shape, ShapeOf(parameters.request));
    RANDEN_RETURN_IF_ERROR(WriteValues(draw, parameters.request, shape, slice, output));
  }
  return output.Finish();
}

}  // namespace

Command NumbersCommand() {
  return {
      .name = "numbers",
      .operands = "DIST [FILE]",
      .least_operands = 1,
      .most_operands = 2,
      .summary = "write numbers from a distribution",
      .details =
          "It writes one value a line, with tabs inside a vector. A parameter that is a vector\n"
          "is 1,2,3 or @FILE. With --each, it writes a value for each row of the CSV or TSV\n"
          "table in FILE or on standard input. With --per, it writes each row's id, a tab and a\n"
          "value that depends only on the session, the id and the row's parameters.",
      .options = WithListOptions(
          {kCountOption,
           kOffsetOption,
           {"single", 0, "", "round reals to 32 bits"},
           {"each", 0, "NAME[=COLUMN]", "take this parameter from a column; repeats", true},
           {"per", 0, "COLUMN", "draw for the ids in this column"},
           {"raw", 0, "", "take quotes and all else as part of an id"},
           kDecimalMarkOption}),
      .more_options = ParameterOptions,
      .more_help = [](const CommandLine& given) { return DistributionHelp(given.Operand(0, "")); },
      .run = WriteNumbers,
  };
}

}  // namespace randen::cli
