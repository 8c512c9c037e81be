// Columns of a CSV or TSV file, as spreadsheets and databases export them.
#pragma once

#include "client/cli/lists/list.h"

namespace randen::cli {

// ReadList for a format that has columns.
absl::Status ReadTable(Input& input, const ListFormat& format, EntrySink use);

}  // namespace randen::cli
