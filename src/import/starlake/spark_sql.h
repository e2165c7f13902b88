#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace fixedwidth::importing {

// The SQL for a column that an expression mentions, or empty if there is none.
using ColumnLookup = std::function<std::string(const std::string&)>;

// A Spark SQL expression as a PostgreSQL one of the same meaning. The result is built from known
// operators and functions, quoted names and quoted literals alone; anything else is an error.
// `work` counts the bytes built for all the expressions of a layout, and is limited.
std::string translate_spark_sql(std::string_view sql, size_t line, const ColumnLookup& lookup, size_t& work);

// Spark's cast, which drops a fraction where PostgreSQL's would round it.
std::string spark_cast(const std::string& value, const std::string& sql_type);

std::string sql_name(std::string_view name);

}  // namespace fixedwidth::importing
