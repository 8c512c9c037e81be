// The distributions and their parameters, as random.proto declares and describes them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command_line.h"
#include "google/protobuf/descriptor.h"

namespace randen::cli {

using ProtoField = google::protobuf::FieldDescriptor;

// A member of GetNumbersRequest.distribution. "-" may stand for "_" in its name.
absl::StatusOr<const ProtoField*> DistributionNamed(std::string_view name);

std::vector<const ProtoField*> ParametersOf(const ProtoField& distribution);
bool IsRequired(const ProtoField& distribution, const ProtoField& parameter);

// One option for each name that a parameter has. DistributionHelp has their help.
std::vector<Option> ParameterOptions();

// Describes that distribution and its parameters, or lists all if there is none of that name.
std::string DistributionHelp(std::string_view name);

}  // namespace randen::cli
