#pragma once

// A spec, checked and resolved to positions. Positions count from 0, whatever the spec's origin.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spec/document.h"

namespace fixedwidth {

// These are only declared, so that a new option does not rebuild every file that reads a layout.
struct Picture;
struct Schedule;
struct WriteOptions;

enum class Framing : uint8_t { Lines, Fixed, Rdw, Bdw };
enum class Unit : uint8_t { Characters, Bytes, Columns };
enum class LineEnd : uint8_t { Lf, Crlf, Cr, Nel };
enum class ByteOrder : uint8_t { Big, Little };
enum class ShortRule : uint8_t { Pad, Error, Default };
enum class OnError : uint8_t { Stop, Reject, Null };
enum class Indexing : uint8_t { Auto, Rebuild, Maintain };
enum class Trim : uint8_t { Right, Left, Both, None };
enum class Storage : uint8_t { Text, Zoned, Packed, Binary, IeeeFloat, IbmFloat };
enum class DoubleByte : uint8_t { Utf16, Dbcs, None };
enum class Blank : uint8_t { Null, Keep, Zero };
enum class SignPlace : uint8_t { Trailing, Leading, None };
// What follows an amount in a ledger: CR for a credit, and DB or DR for a debit.
enum class LedgerMark : uint8_t { None, Credit, Debit, Either };
enum class Source : uint8_t {
  Position,
  File,
  Line,
  Record,
  LoadId,
  Ordinal,
  FileGroup,
  Parent,
  Expression,
  Constant,
  ParentColumn
};

struct Descriptors {
  ByteOrder byte_order = ByteOrder::Big;
  bool counts_itself = true;
  uint8_t size = 0;  // 2 or 4 when the whole descriptor is a length; 0 for IBM's form
};

struct FileFormat {
  std::string encoding;  // empty when the spec gives none
  Framing framing = Framing::Lines;
  Unit unit = Unit::Characters;
  bool unit_given = false;
  Descriptors descriptors;
  ShortRule short_rule = ShortRule::Default;
  bool ignore_long = false;
  bool long_given = false;
  uint32_t lines = 1;                 // in one record
  bool joins_lines = false;           // there are several, and no column says which is its own
  std::optional<uint32_t> tab_stops;  // 0 when tabs are data
  bool may_lack_a_field = false;      // so that even blanks past the layout are suspect
  uint32_t min_length = 0;
  uint64_t header = 0;
  uint64_t footer = 0;
  uint64_t header_bytes = 0;
  uint64_t footer_bytes = 0;
  std::string comment;
  std::string member;
  std::string file_pattern;
  uint32_t part = 0;  // from 0
  uint32_t parts = 1;
  uint32_t block_records = 0;
  std::string block_fill;

  // Reading ignores these.
  LineEnd line_end = LineEnd::Lf;
  std::string compression;  // in lower case; empty when the spec gives none
};

// One entry of a `map`.
struct Code {
  std::string code;
  std::optional<std::string> value;  // as SQL would write it; nothing for NULL
};

// How one value is written in the file.
struct ValueFormat {
  Trim trim = Trim::Right;
  Blank blank = Blank::Null;
  std::vector<std::string> null_if;  // without HIGH-VALUES
  bool null_if_high_values = false;
  std::optional<std::string> nul;
  std::optional<std::string> invalid;
  std::string encoding;  // empty for the file's
  std::vector<Code> map;
  std::shared_ptr<const Picture> picture;  // it has already set the other members
  bool align_right = false;
  std::string pattern;
  std::optional<int> decimals;
  std::string decimal_mark = ".";
  std::string group_mark;
  LedgerMark minus_mark = LedgerMark::None;  // if none is given, the only one that the column uses
  std::string currency;
  std::string fill;
  Storage storage = Storage::Text;
  bool is_signed = true;
  bool signed_given = false;
  SignPlace sign = SignPlace::Trailing;
  bool sign_given = false;
  DoubleByte double_byte = DoubleByte::None;
  ByteOrder byte_order = ByteOrder::Big;
  std::string format;
  std::optional<int> first_year;
  std::string time_zone;
  std::vector<std::string> trues;
  std::vector<std::string> falses;

  bool is_binary() const { return storage > Storage::Zoned || double_byte != DoubleByte::None; }
  bool is_float() const { return storage >= Storage::IeeeFloat; }
  bool has_marks() const { return decimal_mark != "." || !group_mark.empty() || !currency.empty(); }
  bool is_number() const { return storage != Storage::Text || decimals; }
};

struct FieldRef {
  int type = -1;
  int field = -1;

  bool operator==(const FieldRef&) const = default;
};

struct Test {
  enum class Kind : uint8_t { Raw, Field, Pattern, Not };

  Kind kind = Kind::Raw;
  uint32_t line = 0;
  uint32_t start = 0;
  uint32_t length = 0;
  std::string text;  // the field's name, or the pattern
  FieldRef field;
  std::vector<std::string> values;
  std::vector<Test> negated;  // a Not holds unless all of these do
};

struct Repeat {
  uint32_t max = 1;
  std::string count;  // empty for a fixed number
  int count_field = -1;
  bool padded = false;
};

// A column, filler or group. A group's members follow it in its record type's list.
struct Field {
  std::string name;
  std::string type;
  std::string description;
  bool load = true;

  Source source = Source::Position;
  std::string reference;  // the expression, the group of file_pattern, or TYPE.FIELD
  FieldRef parent;
  std::string parent_column;  // of the parent's target, where the parent has no such field

  uint32_t line = 0;              // within the record, from 0
  uint32_t start = 0;             // of the first occurrence, with every repeat at its largest
  uint32_t length = 0;            // of one occurrence
  bool to_end = false;            // "length": "rest"; `length` is then 0
  std::optional<Repeat> counted;  // another field states its length; `length` is then the largest
  bool counts_bytes = false;      // the file's unit, which makes a bytea column take the field's own bytes
  bool align_left = false;
  std::optional<Repeat> repeat;
  int group = -1;
  int members = 0;  // at every depth
  int depth = 0;    // the repeats around a value, its own included
  std::vector<Test> when;
  bool must_be_blank = false;

  ValueFormat value;
  std::optional<std::string> fallback;  // the default, or the constant
  bool required = false;
  bool secret = false;  // masked in messages, the log and the rejects
  OnError on_error = OnError::Stop;

  bool named() const { return !name.empty(); }
  bool positioned() const { return source == Source::Position; }
  bool inherits() const { return source == Source::Parent || source == Source::ParentColumn; }
  bool length_varies() const { return to_end || counted; }
  // What makes its size depend on another field, or null.
  const Repeat* count() const {
    return counted ? &*counted : repeat && !repeat->count.empty() ? &*repeat : nullptr;
  }
  bool shrinks() const { return count() != nullptr && !count()->padded; }
  uint64_t end() const { return start + uint64_t{length} * (repeat ? repeat->max : 1); }
};

struct RecordType {
  std::string name;
  std::string target;
  std::string description;
  std::string where;
  bool skip = false;
  std::vector<Test> when;
  std::vector<Field> fields;
  uint32_t length = 0;  // of its longest line
  bool length_given = false;
  std::vector<uint32_t> line_lengths;  // up to the last line that has a column; one if lines are joined
  std::string length_name;             // the field in which a record states its own length
  int length_field = -1;
  std::shared_ptr<const WriteOptions> write_options;

  // By the exact name, else ignoring case; a field of the file wins over an expression. -1 when absent.
  int find(std::string_view field_name) const;
};

struct Total {
  std::string name;  // TYPE.FIELD, as the spec has it
  FieldRef field;
  std::vector<int> counted_types;
  std::vector<FieldRef> summed;
  std::vector<FieldRef> subtracted;
  bool ahead = false;  // it stands before the records that it covers
  uint64_t modulo = 0;
};

struct RejectLimit {
  double amount = 0;
  bool percent = false;
  std::string text;
};

struct Layout {
  FileFormat file;
  std::vector<Test> when;
  std::vector<RecordType> types;  // one, when the spec has `columns`
  bool has_records = false;
  bool matches_all = false;  // a record gives a row for every type that matches it
  int only_type = -1;
  std::vector<Total> totals;
  OnError on_error = OnError::Stop;
  std::optional<RejectLimit> reject_limit;
  std::shared_ptr<const Schedule> schedule;
  std::string json;  // the spec as it was given, for the history; empty if it was assembled from options

  const Field& field(FieldRef ref) const { return types[ref.type].fields[ref.field]; }

  template <typename Predicate>
  bool any_field(Predicate holds) const {
    for (const RecordType& type : types) {
      for (const Field& field : type.fields) {
        if (holds(field)) return true;
      }
    }
    return false;
  }

  bool text_only() const {
    return !any_field([](auto& field) { return field.value.is_binary() || !field.value.encoding.empty(); });
  }

  // Whether a record's value depends on all the records before it, in earlier files too.
  bool has_ordinals() const {
    return any_field([](auto& field) { return field.source == Source::Ordinal; });
  }

  // Whether a load may go on past a bad record.
  bool tolerant() const {
    return on_error != OnError::Stop ||
           any_field([](auto& field) { return field.on_error != OnError::Stop; });
  }
};

// A foreign table's options are checked before its columns exist.
enum class Completeness : uint8_t { Whole, MayLackColumns };

Layout read_layout(const Json& spec, Completeness completeness = Completeness::Whole);
Layout parse_layout(std::string_view json);

}  // namespace fixedwidth
