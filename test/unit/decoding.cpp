#include <chrono>

#include "reading.h"

namespace fixedwidth::support {
namespace {

struct Case {
  std::string keys;
  std::string bytes;
  std::string expected;  // the value, or the SQLSTATE after "! "
};

void check(std::initializer_list<Case> cases) {
  for (const auto& [keys, bytes, expected] : cases) {
    const std::string found = read(
        concat("'framing':'fixed','columns':[{'name':'x','length':", bytes.size(), ",", keys, "}]"), bytes);
    EXPECT_EQ(found.starts_with('!') ? found.substr(0, 7) : found, expected) << keys << ' ' << bytes;
  }
}

// Reads the values, each as long as the first, in one pass.
void check_all(const std::string& keys, const std::vector<std::pair<std::string, std::string>>& values,
               const char* encoding = "UTF8") {
  std::string bytes;
  for (const auto& value : values) bytes += value.first;
  const BoundSpec spec(concat(R"({"framing":"fixed","encoding":")", encoding,
                              R"(","columns":[{"name":"x","length":)", values[0].first.size(), ",", keys,
                              "}]}"));
  const Transcript found = spec.read({{bytes}});
  ASSERT_EQ(found.entries.size(), values.size()) << keys << found.failure;
  for (size_t i = 0; i < values.size(); ++i)
    ASSERT_EQ(found.entries[i].text, values[i].second) << keys << ' ' << hex(values[i].first);
}

std::string canonical(std::string digits, size_t scale, bool negative) {
  const bool zero = digits.find_first_not_of('0') == std::string::npos;
  digits.insert(0, scale + 1, '0');
  digits.erase(0, std::min(digits.find_first_not_of('0'), digits.size() - scale - 1));
  if (scale > 0) digits.insert(digits.size() - scale, ".");
  return negative && !zero ? "-" + digits : digits;
}

TEST(Number, ANulDoesNotEndANumberThatOnlyTheServerReads) {
  check({{"'type':'real'", "0xa", "<0xa>"},
         {"'type':'real'", "0xa\0 7"s, "! 22P02"},
         {"'type':'double precision'", "1_0\0 7"s, "! 22P02"},
         {"'type':'integer'", "0xa\0 7"s, "! 22P02"}});
}

TEST(Number, Integers) {
  check({{"'type':'integer'", " -042", "-42"},
         {"'type':'integer'", "42-  ", "-42"},
         {"'type':'integer'", "     ", "NULL"},
         {"'type':'integer'", "4 2", "! 22P02"},
         {"'type':'integer'", "  -", "! 22P02"},
         {"'type':'integer'", "4.0", "! 22P02"},
         {"'type':'integer','decimals':1", "45", "! 22P02"},
         {"'type':'integer','decimals':-2", "45", "4500"},
         {"'type':'integer','signed':false", "-1", "! 22003"},
         {"'type':'smallint'", "-32768", "-32768"},
         {"'type':'smallint'", "32768", "! 22003"},
         {"'type':'bigint'", "-9223372036854775808", "-9223372036854775808"},
         {"'type':'bigint'", "9223372036854775808", "! 22003"},
         {"'type':'integer','null_if':[99]", " 99", "NULL"},
         {"'type':'integer','null_if':[99]", "100", "100"},
         {"'type':'integer','default':7", " ", "7"},
         {"'type':'integer','required':true", " ", "! 23502"}});
}

TEST(Number, Decimals) {
  check({{"'decimals':2", "001250", "12.50"},
         {"'decimals':2", "12.5", "12.5"},
         {"'type':'numeric(4,2)'", "-1.005", "-1.01"},
         {"'type':'numeric(4,2)'", "99.995", "! 22003"},
         {"'type':'numeric(4,2)'", "-0.001", "0.00"},
         {"'type':'numeric','decimal_mark':',','group_mark':'.'", "1.234,5-", "-1234.5"},
         {"'type':'numeric','group_mark':','", "1,5", "! 22P02"},
         {"'type':'numeric','currency':'$'", "$12.00CR", "-12.00"},
         {"'type':'numeric'", "1.5e3", "1500"},
         {"'type':'numeric'", "NaN", "<NaN>"},
         {"'type':'numeric','decimals':1", std::string(40, '9'), "<" + std::string(40, '9') + "e-1>"},
         {"'type':'real'", "16777217", "16777216"},
         {"'type':'double precision','decimals':23", "1", "1e-23"}});
}

TEST(Number, EveryStorageGivesTheSameDigits) {
  Dice dice(1);
  for (size_t size = 1; size <= 37; size += 2) {
    const size_t scale = dice.below(size + 3);
    std::vector<std::pair<std::string, std::string>> text, zoned, ebcdic, packed;
    for (int i = 0; i < 100; ++i) {
      std::string digits = dice.digits(1 + dice.below(size));
      digits.insert(0, size - digits.size(), '0');
      const bool negative = dice.below(2) == 0;
      const std::string expected = canonical(digits, scale, negative);
      const int last = digits.back() - '0';
      text.emplace_back((negative ? "-" : " ") + digits, expected);
      zoned.emplace_back(digits, expected).first.back() = (negative ? "}JKLMNOPQR" : "{ABCDEFGHI")[last];
      std::string& host = ebcdic.emplace_back(digits, expected).first;
      for (char& digit : host) digit = static_cast<char>(digit | 0xF0);
      host.back() = static_cast<char>((negative ? 0xD0 : 0xC0) | last);
      digits += negative ? '\x0D' : '\x0C';
      std::string& nibbles = packed.emplace_back("", expected).first;
      for (size_t at = 0; at < size; at += 2)
        nibbles += static_cast<char>(digits[at] << 4 | (digits[at + 1] & 15));
    }
    const std::string keys = concat(R"("decimals":)", scale);
    check_all(keys, text);
    check_all(keys + R"(,"storage":"zoned")", zoned);
    check_all(keys + R"(,"storage":"zoned")", ebcdic, "ibm-037");
    check_all(keys + R"(,"storage":"packed")", packed);
  }
}

TEST(Number, Stored) {
  check({{"'storage':'zoned'", "12p", "-120"},
         {"'storage':'zoned','sign':'leading'", "J23", "-123"},
         {"'storage':'zoned'", "1J3", "! 22P02"},
         {"'storage':'packed'", "\x1A\x3C", "! 22P03"},
         {"'storage':'packed'", "\x12\x34", "! 22P03"},
         {"'storage':'packed'", "\0\0"s, "NULL"},
         {"'storage':'packed','null_if':[-999]", "\x99\x9D", "NULL"},
         {"'storage':'binary','signed':true", "\xFF\xFE", "-2"},
         {"'storage':'binary','signed':false,'byte_order':'little'", "\xFE\xFF", "65534"},
         {"'storage':'binary','signed':true", "  ", "8224"},
         {"'storage':'binary','signed':false", std::string(16, '\xFF'),
          "340282366920938463463374607431768211455"},
         {"'storage':'ieee_float'", "\x3F\xC0\0\0"s, "1.5"},
         {"'storage':'ibm_float'", "\xC2\x76\xA0\0"s, "-118.625"},
         {"'storage':'ibm_float','type':'real'", "\x7F\xFF\xFF\xFF", "! 22003"}});
}

TEST(DateTime, EveryDayOfFourCenturies) {
  using namespace std::chrono;
  std::vector<std::pair<std::string, std::string>> iso, ordinal;
  for (sys_days at = 1799y / 12 / 31; at < sys_days(2200y / 1 / 2); at += days(1)) {
    const year_month_day date(at);
    const auto pad = [](auto number, int power) {
      return std::to_string(power + static_cast<int>(number)).substr(1);
    };
    const std::string year = pad(int{date.year()}, 10'000);
    const std::string text =
        year + '-' + pad(unsigned{date.month()}, 100) + '-' + pad(unsigned{date.day()}, 100);
    iso.emplace_back(text, text);
    ordinal.emplace_back(year + pad((at - sys_days(date.year() / 1 / 1)).count() + 1, 1000), text);
  }
  check_all(R"("type":"date")", iso);
  check_all(R"("format":"YYYY-MM-DD")", iso);
  check_all(R"("format":"YYYYDDD")", ordinal);
}

TEST(DateTime, FormatsAreStrict) {
  check({{"'format':'YYYYMMDD'", "19000229", "! 22008"},
         {"'format':'YYYYMMDD'", "2020 1 1", "! 22007"},
         {"'format':'YYYYMMDD'", "00000000", "NULL"},
         {"'format':'YYYYDDD'", "2021366", "! 22008"},
         {"'format':'DD-MON-YY','first_year':1950", "01-jAN-49", "2049-01-01"},
         {"'format':'DD-MON-YY','first_year':1950", "01-Jan-50", "1950-01-01"},
         {"'format':'DY YYYYMMDD'", "Sun 20000101", "! 22008"},
         {"'format':'HH12:MI AM'", "12:30 am", "00:30:00"},
         {"'format':'HH24MISS'", "240001", "! 22008"},
         {"'format':'YYYYMMDD','storage':'packed'", "\x02\x02\x00\x22\x9F"s, "2020-02-29"},
         {"'format':'epoch_ms'", "-1", "1969-12-31 23:59:59.999000"},
         {"'type':'timestamp(0)'", "2020-12-31T23:59:59.5", "2021-01-01 00:00:00"},
         {"'type':'date'", "01/02/2020", "! 22007"},
         {"'type':'date'", "2 Jan 2020", "<2 Jan 2020>"}});
}

TEST(DateTime, AFlexibleFormatKeepsOnlyTheOrderOfItsParts) {
  const std::string american = "'format':'FLMM/DD/YYYY','first_year':1950";
  for (const char* text :
       {"01/02/2020", "1/2/2020  ", " 1-2-20", "1. 2. 20", "01022020", "010220", "Jan 2, 2020"})
    check({{american, text, "2020-01-02"}});
  for (const char* text : {"1022020", "10220", "1/2/020", "1/2", "-1/2/20", "1/2/20/", "001/2/20", "1 22020"})
    check({{american, text, "! 22007"}});
  const std::string year_first = "'format':'FLYYYYMMDD','first_year':1950";
  for (const char* text : {"20200102", "200102", "20/1/2", "2020-01-02"})
    check({{year_first, text, "2020-01-02"}});
  for (const char* text : {"2012-01", "2020102", "2020 115", "20201 5"})
    check({{year_first, text, "! 22007"}});
  check({{american, "13/1/20", "! 22008"},
         {american, "00/00/00", "NULL"},
         {"'format':'FLMM/DD/YYYY'", "1/2/20", "! 22007"},
         {"'format':'FLDD-MON-YY','first_year':1950", "2january1920", "1920-01-02"},
         {"'format':'FLDD-MON-YYYY'", "02-01-2020", "! 22007"},
         {"'format':'FLMMDDYYHH24MI','first_year':1950", "01022003", "2020-01-02 03:00:00"},
         {"'format':'FLYYYY-MM-DD HH12:MI AM'", "2020/1/2", "2020-01-02 00:00:00"},
         {"'format':'FLYYYY-MM-DD HH24:MI:SS.FF3'", "2020-1-2 3:4:5.6", "2020-01-02 03:04:05.600000"},
         {"'format':'FLYYYY-MM-DD HH24:MI TZH:TZM'", "2020-1-2 3:04", "! 22007"},
         {"'format':'FLHH24:MI'", "9", "! 22007"}});
}

TEST(Number, SpecialMissingValues) {
  for (const char* text : {".A ", " .z", "._ "})
    check({{"'type':'integer','null_if':'.A-.Z'", text, "NULL"}});
  for (const char* text : {".AB", " A ", " . "})
    check({{"'type':'numeric','null_if':'.A-.Z'", text, "! 22P02"}});
}

TEST(DateTime, ClockChanges) {
  const std::string keys = "'type':'timestamptz','time_zone':'summer'";
  check({{keys, "2020-03-29 01:59", "2020-03-29 00:59:00"},
         {keys, "2020-03-29 02:30", "2020-03-29 01:30:00"},
         {keys, "2020-10-25 01:59", "2020-10-24 23:59:00"},
         {keys, "2020-10-25 02:30", "2020-10-25 01:30:00"},
         {keys, "2020-10-25 02:30-00:30", "2020-10-25 03:00:00"}});
}

TEST(Text, BlanksAndNuls) {
  check({{"'trim':'right'", " a \0"s, " a"},
         {"'trim':'left'", " a ", "a "},
         {"'trim':'none'", " a\0"s, " a "},
         {"'blank':'keep'", "  ", ""},
         {"'type':'text'", "a\0b"s, "! 22021"},
         {"'nul':'_'", "a\0b"s, "a_b"},
         {"'type':'char(3)'", "é", "é  "},
         {"'type':'varchar(2)','trim':'none'", "éé ", "éé"},
         {"'type':'varchar(2)'", "abc", "! 22001"},
         {"'pattern':'[a-z]'", "ab", "! 23514"}});
}

TEST(Text, OfEveryLength) {
  std::vector<std::pair<std::string, std::string>> values;
  for (size_t size = 1; size <= 300; ++size) {
    const std::string text = size % 3 == 0 ? std::string(size - 2, 'x') + "é" : std::string(size, 'x');
    values.emplace_back(text + std::string(300 - size, ' '), text);
  }
  check_all(R"("type":"text")", values);
}

TEST(Text, Words) {
  check({{"'type':'boolean'", "Ye", "t"},
         {"'type':'boolean'", "o", "! 22P02"},
         {"'true':['N'],'false':['J']", "n", "t"},
         {"'type':'uuid'", "00112233-4455-6677-8899-aAbBcCdDeEfF",
          "00 11 22 33 44 55 66 77 88 99 aa bb cc dd ee ff"},
         {"'type':'inet'", " ::1 ", "<::1>"}});
}

}  // namespace
}  // namespace fixedwidth::support
