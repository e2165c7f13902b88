// Values as real files have them: odd numbers and dates, codes, pictures and stray bytes.

#include "reading.h"

namespace fixedwidth::support {
namespace {

// The value of a field as long as `bytes`, or the SQLSTATE after "! ".
std::string value(const std::string& keys, std::string_view bytes, const std::string& file_keys = "") {
  const std::string found = read(
      concat(file_keys, "'framing':'fixed','columns':[{'name':'x','length':", bytes.size(), ",", keys, "}]"),
      bytes);
  return found.starts_with('!') ? found.substr(0, 7) : found;
}

using Expected = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void expect(const std::string& keys, Expected cases, const std::string& file_keys = "") {
  for (const auto& [bytes, expected] : cases)
    EXPECT_EQ(value(keys, bytes, file_keys), expected) << keys << ' ' << bytes;
}

constexpr const char* kEbcdic = "'encoding':'ibm-037',";

TEST(Number, SignsInOddPlaces) {
  expect("'type':'numeric','currency':'$'", {{"(12.50)", "-12.50"},
                                             {"( $12.50 )", "-12.50"},
                                             {"$(12.50)", "-12.50"},
                                             {"12.50DR", "-12.50"},
                                             {"000-1250", "-1250"},
                                             {"00+12", "12"},
                                             {"(-12)", "! 22P02"},
                                             {"(12", "! 22P02"},
                                             {"-00-12", "! 22P02"},
                                             {"010-12", "! 22P02"},
                                             {"000--", "! 22P02"}});
  expect("'type':'integer','fill':'*'", {{"**-12", "-12"}, {"(12)", "-12"}});
}

TEST(Number, CreditsAndDebits) {
  const auto amounts = [](const std::string& keys, std::string_view bytes) {
    return read(
        keys +
            "'columns':[{'name':'a','length':3,'type':'integer'},{'name':'b','length':3,'type':'integer'}]",
        bytes);
  };
  EXPECT_EQ(amounts("", "1CR2DR\n  34DB\n5CR 6-\n"), "-1|-2\n3|-4\n-5|-6");
  const std::string_view both = "1CR  1\n 2-  2\n3DR  3\n4DB  4\n";
  EXPECT_TRUE(holds(amounts("", both), R"(line 3, column "a": the column has both credits)"));
  EXPECT_TRUE(holds(amounts("'on_error':'reject',", both), "the column has both credits"));
  EXPECT_EQ(amounts("'minus_mark':'CR',", both), "-1|1\n-2|2\n3|3\n4|4");
  EXPECT_EQ(amounts("'minus_mark':'DR',", both), "1|1\n-2|2\n-3|3\n-4|4");
  EXPECT_EQ(amounts("'minus_mark':'any',", both), "-1|1\n-2|2\n-3|3\n-4|4");
  EXPECT_EQ(amounts("'minus_mark':'DB','null_if':-1,", "1CR  1\n"), "1|1");
  expect("'picture':'9CR'", {{"1CR", "-1"}, {"2DB", "! 22P02"}});
  EXPECT_TRUE(holds(read("'columns':[{'name':'a','picture':'9CR','minus_mark':'DB'}]", ""), "disagree"));
}

TEST(Number, FortranExponents) {
  expect("'type':'double precision'", {{"0.12D+03", "120"},
                                       {"12d-01", "1.2"},
                                       {"0.5771-104", "5.771e-105"},
                                       {"0.5+101", "5e+100"},
                                       {"12D4", "! 22P02"},
                                       {"1.5-20", "! 22P02"},
                                       {"12-104", "! 22P02"}});
}

TEST(Number, ImpliedDecimalsTakeNoLetters) {
  expect("'decimals':2", {{"000123E4", "! 22P02"},
                          {"12D+03", "! 22P02"},
                          {"NaN", "! 22P02"},
                          {"-Infinity", "! 22P02"},
                          {"1.5E2", "150"}});
  expect("'storage':'zoned'", {{"12E3", "! 22P02"}, {"NaN", "! 22P02"}});
}

TEST(Number, AZonedOneEndsInItsLastDigit) {
  expect("'storage':'zoned','decimals':2,'null_if':'NA'", {{"0012 ", "! 22P02"},
                                                           {"001K ", "! 22P02"},
                                                           {{"0012\0", 5}, "! 22P02"},
                                                           {"  12K", "-1.22"},
                                                           {"     ", "NULL"},
                                                           {"NA   ", "NULL"}});
  expect("'storage':'zoned','align':'left'", {{"12  ", "12"}});
}

TEST(Number, MarkersMatchByValueBeforeDecimals) {
  expect("'type':'numeric','null_if':['-999.9',1e30]", {{"-999.90", "NULL"},
                                                        {"-0999.9", "NULL"},
                                                        {"999.9-", "NULL"},
                                                        {"1.0E+30", "NULL"},
                                                        {"999.9", "999.9"}});
  expect("'type':'integer','null_if':[99,'-1.0']",
         {{"0099", "NULL"}, {" +99", "NULL"}, {"99.0", "NULL"}, {"  -1", "NULL"}, {" 990", "990"}});
  expect("'decimals':2,'null_if':9999", {{"009999", "NULL"}, {"999900", "9999.00"}, {" 99.99", "99.99"}});
  expect("'type':'numeric','decimal_mark':',','null_if':'-9,9'", {{"-9,90", "NULL"}});
  expect("'storage':'packed','decimals':1,'null_if':[99,'0.5']",
         {{"\x09\x9C", "NULL"}, {"\x99\x0C", "99.0"}, {{"\0\x5C", 2}, "NULL"}});
  expect("'storage':'zoned','decimals':1,'null_if':-99", {{"09R", "NULL"}, {"99}", "-99.0"}});
  expect("'null_if':99", {{"099", "099"}});
}

TEST(DateTime, PartsUnderFmKeepTheirPositions) {
  expect("'format':'YYYYFMMMFMDD'", {{"2027 115", "2027-01-15"},
                                     {"202711 5", "2027-11-05"},
                                     {"20270105", "2027-01-05"},
                                     {"2027115 ", "! 22007"},
                                     {"20271 15", "! 22007"},
                                     {"2027  15", "! 22007"}});
  expect("'format':'FMMMFMDDYYYY'", {{" 1 52027", "2027-01-05"},
                                     {" 1152027", "2027-01-15"},
                                     {"1152027 ", "! 22007"},
                                     {"       0", "NULL"}});
  expect("'format':'FMMMFMDD/FMYY','first_year':2000", {{" 115/7", "2007-01-15"}, {"11 5/27", "2027-11-05"}});
  expect("'format':'FMDD/FMMM/YYYY'", {{"5/1/2027  ", "2027-01-05"}});
}

TEST(DateTime, FmMakesOneNumberOfDigits) {
  expect("'format':'FMHH24MISS'", {{"     0", "00:00:00"},
                                   {"   500", "00:05:00"},
                                   {"93000", "09:30:00"},
                                   {"1415  ", "! 22007"},
                                   {"9 3000", "! 22007"}});
  expect("'format':'FMHH24MISSMS'", {{"        5", "00:00:00.005000"}});
  expect("'format':'FMYYYYMMDD'", {{"  270105", "! 22007"}});
  expect("'format':'FMHH24MISS','storage':'packed'", {{"\x50\x0C", "00:05:00"}});
}

TEST(DateTime, CenturiesAndTheEndOfADay) {
  expect("'format':'CYYMMDD'", {{"0991231", "1999-12-31"}, {"1270104", "2027-01-04"}, {"0000000", "NULL"}});
  EXPECT_TRUE(holds(value("'format':'CYYYYMMDD'", "120270104"), "has C but no YY"));
  expect("'format':'YYYYMMDDHH24MISS'", {{"20270104240000", "2027-01-05 00:00:00"},
                                         {"20270104120060", "2027-01-04 12:01:00"},
                                         {"20270104240001", "! 22008"},
                                         {"20270104120061", "! 22008"}});
}

TEST(Text, FillAndWideBlanks) {
  expect("'fill':'_'", {{"_a_b__", "_a_b"}, {"ab _ ", "ab"}, {"____", "NULL"}});
  expect("'fill':'0','align':'right'", {{"00A10", "A10"}});
  expect("'align':'right'", {{"  a ", "a"}});
  expect("'trim':'both'", {{"\u3000 a\u3000b\u3000 ", "a\u3000b"}, {"\u3000\u3000", "NULL"}});
  expect("'trim':'none'", {{"a\u3000 ", "a\u3000 "}});
  expect("'type':'integer'", {{"\u300012\u3000", "12"}});
}

TEST(Text, InvalidBytesMayBeReplaced) {
  EXPECT_EQ(value("'invalid':'¿'", "M\xFCl\xE9\xA0"), "M¿l¿¿");
  EXPECT_EQ(value("'invalid':'','type':'integer'",
                  "1\xFC"
                  "2"),
            "! 22021");
  EXPECT_EQ(
      read("'invalid':'?','columns':[{'name':'a','length':4},{'name':'b','length':2}]", "é\xE9\xA0l12\n"),
      "é??l|12");
  EXPECT_EQ(
      read("'encoding':'Shift_JIS','invalid':'?','columns':[{'name':'a','length':2},{'name':'b','length':1}]",
           "\x93\x8C\xFFx\n"),
      "東?|x");
  // The shift into double bytes lasts past a bad pair.
  EXPECT_EQ(value("'invalid':'?'", "\x0E\xFE\xFE\x45\x41\x0F", "'encoding':'ibm-930',"), "?一");
}

TEST(Text, HighValues) {
  for (const char* keys :
       {"'type':'text'", "'type':'integer'", "'storage':'zoned'", "'storage':'packed'", "'format':'YYYY'"}) {
    EXPECT_TRUE(
        holds(read(concat(kEbcdic, "'columns':[{'name':'x','length':4,", keys, "}]"), "\xFF\xFF\xFF\xFF\x25"),
              "HIGH-VALUES"))
        << keys;
    EXPECT_EQ(value(keys, "\xFF\xFF\xFF\xFF", concat(kEbcdic, "'null_if':'HIGH-VALUES',")), "NULL") << keys;
  }
  EXPECT_EQ(value("'storage':'binary','signed':true", "\xFF\xFF", kEbcdic), "-1");
  EXPECT_EQ(value("'storage':'binary','signed':true,'null_if':'high-values'", "\xFF\xFF", kEbcdic), "NULL");
  EXPECT_TRUE(
      holds(read("'encoding':'ibm-930','columns':[{'name':'x','length':2}]", "\xFF\xFF\x25"), "HIGH-VALUES"));
  EXPECT_EQ(read("'null_if':'HIGH-VALUES','columns':[{'name':'a','length':2},{'name':'b','length':1}]",
                 "\xFF\xFFé\n"),
            "NULL|é");
}

TEST(Text, AFieldMayHaveItsOwnEncoding) {
  EXPECT_EQ(value("'encoding':'LATIN1'", "K\xF6ln ", kEbcdic), "Köln");
  EXPECT_EQ(value("'encoding':'LATIN1'", "\x40\x40", kEbcdic), "NULL");
  EXPECT_EQ(value("'encoding':'ibm-037','type':'integer'", "\x40\xF1\xF2"), "12");
  EXPECT_TRUE(holds(value("'encoding':'LATIN1'", "ab", "'unit':'characters',"), R"(needs "unit": "bytes")"));
  EXPECT_TRUE(holds(read("'unit':'columns','columns':[{'name':'x','length':2,'storage':'packed'}]", "ab"),
                    "a binary field cannot go with"));
}

TEST(Bytea, TakesAFieldsOwnBytes) {
  EXPECT_EQ(value("'type':'bytea'", "\xFF\xC1\x40", kEbcdic), "ff c1 40");
  EXPECT_EQ(value("'type':'bytea'", {"\0\0", 2}), "00 00");
  EXPECT_EQ(read("'columns':[{'name':'x','length':18,'type':'bytea','storage':'binary'}]",
                 concat(std::string(17, 'a'), " \n"))
                .substr(45),
            "61 61 20");
  EXPECT_EQ(read("'columns':[{'name':'x','length':4,'type':'bytea'}]", "\\x41\n"), "<\\x41>");
  EXPECT_EQ(read("'unit':'bytes','when':{'field':'x','value':'\\\\x41'},'columns':[{'name':'x','length':1,'"
                 "type':'bytea'}]",
                 "A\nB\n"),
            "41");
}

TEST(Codes, AreMapped) {
  expect("'map':{'M':'male','é':'e','?':null}",
         {{" M ", "male"}, {"é", "e"}, {"?", "NULL"}, {" ", "NULL"}, {"m", "! 22P02"}});
  expect("'map':{'1':true,'':false},'type':'boolean'", {{"1", "t"}, {" ", "f"}, {"01", "! 22P02"}});
  expect("'map':{'01':'2027-01-01'},'type':'date','storage':'packed'",
         {{"\x1C", "2027-01-01"}, {"\x2C", "! 22P02"}});
  EXPECT_TRUE(holds(value("'map':{'a':'x'},'type':'integer'", "a"), R"("map" "x" is no value)"));
}

TEST(Constants, NeedNoPosition) {
  EXPECT_EQ(read("'columns':[{'name':'a','length':1},{'name':'b','constant':7,'type':'integer'},"
                 "{'name':'c','constant':'x','when':{'field':'a','value':'y'}}]",
                 "y\nn\n"),
            "y|7|x\nn|7|NULL");
}

TEST(Pictures, GiveLengthDecimalsAndStorage) {
  const auto pictured = [](const char* picture, std::string_view bytes) {
    return value(concat("'picture':'", picture, "'"), bytes);
  };
  EXPECT_EQ(pictured("S9(3)V99", "1234N"), "-123.45");
  EXPECT_EQ(pictured("PIC S9(3)V99 USAGE COMP-3.", "\x12\x34\x5D"), "-123.45");
  EXPECT_EQ(pictured("9(4) COMP", "\xFF\x01"), "65281");
  EXPECT_EQ(pictured("S99 SIGN LEADING SEPARATE", "-12"), "-12");
  EXPECT_EQ(pictured("$*,**9.99CR", "$***12.50CR"), "-12.50");
  EXPECT_EQ(pictured("ZZZ", "   "), "0");
  EXPECT_EQ(pictured("X(3)", "007"), "007");
  EXPECT_EQ(pictured("99", "1J"), "! 22003");
  EXPECT_TRUE(holds(pictured("9(4)", "123"), "must agree"));
  EXPECT_TRUE(holds(value("'picture':'9V9','decimals':2", "12"), "disagree"));
}

}  // namespace
}  // namespace fixedwidth::support
