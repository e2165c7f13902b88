#pragma once

#include "import/table/record.h"

// Finds the codes that tell the record types of a layout table apart.
namespace fixedwidth::importing {

bool names_record_type(const std::string& plain_name);

// Gives a test to each type whose code is stated. True if every record can then have one type only.
bool add_type_tests(std::vector<TableRecord>& records);

// A table may describe one type of a file that has more. This makes the records of any other type bad ones.
void require_code(TableRecord& record);

// Whether the tables only say again what the first one does.
bool are_one_layout(const std::vector<TableRecord>& records);

// "2.1 File Header Record (120 bytes)" gives file_header. A type with no title is named after its code.
std::string name_of(const TableRecord& record);

}  // namespace fixedwidth::importing
