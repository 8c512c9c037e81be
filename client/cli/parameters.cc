#include "client/cli/parameters.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "client/cli/distributions.h"
#include "client/cli/lists/number_column.h"
#include "client/cli/text.h"
#include "core/status_macros.h"

namespace randen::cli {
namespace {

using google::protobuf::Message;

bool IsWhole(const ProtoField& parameter) {
  return parameter.cpp_type() == ProtoField::CPPTYPE_INT64;
}

// Numbers are parted by commas, semicolons or white space. Returns false if one is malformed.
bool AddNumbers(std::string_view text, const ProtoField& parameter, Message& message) {
  for (const std::string_view cell : absl::StrSplit(text, absl::ByAnyChar(",;"))) {
    bool empty = true;
    for (const auto word : absl::StrSplit(cell, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty())) {
      const std::optional<double> value = ParseReal(word);
      if (!value) return false;
      message.GetReflection()->AddDouble(&message, &parameter, *value);
      empty = false;
    }
    if (empty) return false;
  }
  return true;
}

absl::Status SetVector(std::string_view text, const ProtoField& parameter, Message& message) {
  if (!text.starts_with('@')) {
    if (AddNumbers(text, parameter, message)) return absl::OkStatus();
    return UsageError(absl::StrCat("--", parameter.name(), " is ", Excerpt(text),
                                   "; it must be numbers such as 1,0.5,2, or @FILE"));
  }
  RANDEN_ASSIGN_OR_RETURN(Input input, Input::Open(text.substr(1)));
  return ReadList(input, {}, [&](const ListEntries& piece) {
    for (const ListEntry& entry : piece.entries()) {
      // Decimal commas would double the numbers. They stand beside another separator, or one a
      // line.
      const auto commas = std::ranges::count(entry.text, ',');
      const bool alone = commas == 1 && !absl::StrContains(entry.text, ' ') &&
                         piece.entries().size() > 1 && parameter.name() != "covariance";
      const bool mixed =
          alone || (commas > 0 && entry.text.find_first_of(";\t") != entry.text.npos);
      if (!mixed && AddNumbers(entry.text, parameter, message)) continue;
      return input.LineError(entry.line,
                             Excerpt(entry.text) + " is not a row of numbers with decimal points");
    }
    return absl::OkStatus();
  });
}

absl::Status SetParameter(std::string_view text, const ProtoField& parameter, Message& message) {
  if (parameter.is_repeated()) return SetVector(text, parameter, message);
  const std::string option = absl::StrCat("--", parameter.name());
  if (IsWhole(parameter)) {
    RANDEN_ASSIGN_OR_RETURN(const int64_t value, ParseInteger(option, text));
    message.GetReflection()->SetInt64(&message, &parameter, value);
    return absl::OkStatus();
  }
  const std::optional<double> value = ParseReal(text);
  if (!value) {
    return UsageError(absl::StrCat(option, " is ", Quote(text),
                                   "; it must be a number, such as 3, 0.25 or 1e-6"));
  }
  message.GetReflection()->SetDouble(&message, &parameter, *value);
  return absl::OkStatus();
}

bool HasColumn(const v1::GetNumbersRequest& request, std::string_view name) {
  return std::ranges::any_of(request.each(),
                             [name](const auto& column) { return column.parameter() == name; });
}

// `text` is PARAMETER or PARAMETER=COLUMN.
absl::Status AddColumn(std::string_view text, const ProtoField& distribution,
                       const CommandLine& arguments, Parameters& parameters) {
  const std::string_view name = text.substr(0, text.find('='));
  const std::string_view column = name == text ? name : text.substr(name.size() + 1);
  const ProtoField* const parameter = distribution.message_type()->FindFieldByName(name);
  if (parameter == nullptr || parameter->is_repeated() || column.empty()) {
    return UsageError(absl::StrCat("--each is ", Quote(text),
                                   "; it must be PARAMETER=COLUMN, with a parameter of ",
                                   distribution.name(), " that is one number"));
  }
  if (arguments.Has(name) || HasColumn(parameters.request, name)) {
    return UsageError(absl::StrCat("the parameter ", name, " is given twice"));
  }
  parameters.request.add_each()->set_parameter(name);
  parameters.columns.push_back(column);
  parameters.whole.push_back(IsWhole(*parameter));
  return absl::OkStatus();
}

template <class Number>
absl::Status AddCell(absl::StatusOr<Number> number, google::protobuf::RepeatedField<Number>& to) {
  if (number.ok()) to.Add(*number);
  return std::move(number).status();
}

absl::Status SetUnits(const Input& input, std::string_view column, std::span<const ListEntry> units,
                      v1::GetNumbersRequest& request) {
  request.clear_units();
  for (const auto& [unit, line] : units) {
    if (unit.empty()) return input.LineError(line, "it has no id in column " + Quote(column));
    request.add_units(unit);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Parameters> ChosenParameters(const CommandLine& arguments) {
  RANDEN_ASSIGN_OR_RETURN(const ProtoField* distribution,
                          DistributionNamed(arguments.operands()[0]));
  for (const Option& option : ParameterOptions()) {
    if (distribution->message_type()->FindFieldByName(option.name) != nullptr) continue;
    RANDEN_RETURN_IF_ERROR(arguments.Forbid(
        option.name, absl::StrCat("is not a parameter of ", distribution->name())));
  }
  Parameters parameters;
  for (const std::string_view text : arguments.All("each")) {
    RANDEN_RETURN_IF_ERROR(AddColumn(text, *distribution, arguments, parameters));
  }
  v1::GetNumbersRequest& request = parameters.request;
  request.set_single(arguments.Has("single"));
  Message& message = *request.GetReflection()->MutableMessage(&request, distribution);
  for (const ProtoField* parameter : ParametersOf(*distribution)) {
    if (const auto text = arguments.Text(parameter->name())) {
      RANDEN_RETURN_IF_ERROR(SetParameter(*text, *parameter, message));
    } else if (!HasColumn(request, parameter->name()) && IsRequired(*distribution, *parameter)) {
      return arguments.Require(parameter->name());
    }
  }
  return parameters;
}

absl::Status ReadParameterRows(const CommandLine& arguments, Input& input,
                               const Parameters& parameters,
                               absl::FunctionRef<absl::Status(ParameterRows&)> use) {
  const auto purpose = !arguments.Has("per")  ? ListFormat::Purpose::kText
                       : arguments.Has("raw") ? ListFormat::Purpose::kRawUnits
                                              : ListFormat::Purpose::kUnits;
  RANDEN_ASSIGN_OR_RETURN(ListFormat format, ChosenListFormat(arguments, purpose, "per"));
  // The column of units, if there is one, comes before those of the parameters.
  const size_t first = format.columns.size();
  format.columns.insert(format.columns.end(), parameters.columns.begin(), parameters.columns.end());
  format.keeps_blanks = true;
  RANDEN_ASSIGN_OR_RETURN(const NumberColumn reader, NumberColumn::Chosen(arguments));
  std::vector<NumberColumn> readers(parameters.columns.size(), reader);
  ParameterRows parsed = {parameters, parameters.request};
  uint64_t last_line = 0;
  return ReadList(input, format, [&](const ListEntries& rows) -> absl::Status {
    parsed.cells = rows.entries();
    last_line = std::max(last_line, rows.header_line);
    for (size_t row = 0; row < parsed.cells.size() && rows.width == 1; ++row) {
      // With one column, a missing value looks like a blank row. Skipping it would move the rest.
      if (parsed.cells[row].line != ++last_line)
        return input.LineError(last_line, "it has no value");
    }
    const char separator = rows.separator;
    if (first != 0)
      RANDEN_RETURN_IF_ERROR(SetUnits(input, format.columns[0], parsed.cells, parsed.request));
    for (size_t i = 0; i < readers.size(); ++i) {
      v1::GetNumbersRequest::Column& column = *parsed.request.mutable_each(i);
      column.clear_integers();
      column.clear_reals();
      for (const auto& [cell, line] : rows.columns[first + i]) {
        const absl::Status added =
            parameters.whole[i]
                ? AddCell(readers[i].Integer(cell, separator, line), *column.mutable_integers())
                : AddCell(readers[i].Real(cell, separator, line), *column.mutable_reals());
        if (added.ok()) continue;
        return input.LineError(
            line, absl::StrCat("in column ", Quote(parameters.columns[i]), ", ", added.message()));
      }
      RANDEN_RETURN_IF_ERROR(readers[i].CheckMark(input, /*as_ratios=*/false));
    }
    return use(parsed);
  });
}

v1::GetNumbersRequest ParameterRows::RequestOfRow(size_t row) const {
  v1::GetNumbersRequest single_row = parameters.request;
  single_row.clear_offset();
  single_row.clear_each();
  Message& message = *single_row.GetReflection()->MutableMessage(
      &single_row, request.GetDescriptor()->FindFieldByNumber(request.distribution_case()));
  for (const v1::GetNumbersRequest::Column& column : request.each()) {
    const ProtoField* const parameter =
        message.GetDescriptor()->FindFieldByName(column.parameter());
    if (IsWhole(*parameter)) {
      message.GetReflection()->SetInt64(&message, parameter, column.integers(row));
    } else {
      message.GetReflection()->SetDouble(&message, parameter, column.reals(row));
    }
  }
  return single_row;
}

}  // namespace randen::cli
