#include "common/limits.h"
#include "importing.h"

namespace fixedwidth::importing {
namespace {

Import control(const std::string& clauses, const std::string& fields, std::string overrides = "{}") {
  return {"sqlldr", concat("LOAD DATA ", clauses, " INTO TABLE t\n(", fields, ")"), std::move(overrides)};
}

Import fields(const std::string& list, std::string overrides = "{}") {
  return control("", list, std::move(overrides));
}

TEST(Sqlldr, ATerminatedFieldAmongFixedOnes) {
  const Import import = fields("a POSITION(1:2), b POSITION(3) CHAR TERMINATED BY '|', c POSITION(9:9)");
  EXPECT_EQ(import.places(), R"(a 1+2, b, c 9+1, :from 3 trim none 3+"rest")");
  const std::string text = R"(split_part(":from 3 trim none", '|', 1))";
  EXPECT_EQ(import.keys(1)["expression"], concat("CASE WHEN btrim(", text, ") <> '' THEN ", text, " END"));
  EXPECT_TRUE(fields("a POSITION(3) CHAR TERMINATED BY '|',\nb CHAR(2)")
                  .fails("line 3: cannot translate the field \"b\", which follows one that is TERMINATED"));
  for (const char* clause :
       {"OPTIONALLY ENCLOSED BY '\"'", "NULLIF (1) = 'x'", ", b POSITION(1) NULLIF a = 'x'"})
    EXPECT_TRUE(fields(concat("a POSITION(3) TERMINATED BY '|' ", clause)).fails("TERMINATED")) << clause;
}

TEST(Sqlldr, OnlyThePartitionIsReplaced) {
  const auto load = [](const char* method) {
    return Import{"sqlldr", concat("LOAD DATA ", method, " INTO TABLE s.t PARTITION (Q1) (a CHAR)")}.spec();
  };
  const Json replaced = load("TRUNCATE");
  EXPECT_EQ(replaced["records"][0]["target"], "s.t_q1");
  EXPECT_EQ(replaced["records"][0]["strategy"], "overwrite");
  EXPECT_FALSE(replaced.contains("strategy"));
  EXPECT_FALSE(load("APPEND").contains("records"));
}

TEST(Sqlldr, TheOnlyFixedLayoutOfAScriptIsChosen) {
  const std::string script =
      "LOAD DATA INTO TABLE d FIELDS TERMINATED BY ',' (x, y)\n"
      "LOAD DATA INTO TABLE f -- not terminated by anything\n(a CHAR(2))\n";
  EXPECT_EQ((Import{"sqlldr", script}.places()), "a 1+2");
  EXPECT_TRUE((Import{"sqlldr", script, R"({"table": 1})"}.fails("line 1: cannot translate the field")));
}

TEST(Sqlldr, AFieldMustLieWithinAFixedRecord) {
  EXPECT_TRUE(control("INFILE 'a' \"fix 4\"", "a POSITION(2:5)").fails("line 2: \"a\" ends at 5"));
}

TEST(Sqlldr, ANumberIsFilledWithZeros) {
  const std::string sql = fields("a CHAR(3) \"TO_CHAR(:a, '0000')\"").keys(1)["expression"];
  EXPECT_TRUE(sql.starts_with("to_char(") && sql.ends_with("::numeric, '0000')")) << sql;
}

TEST(Sqlldr, Positions) {
  EXPECT_EQ(fields("a POSITION(2:4), b POSITION(5-6), c CHAR(3), d POSITION(*+2) CHAR, e POSITION(20) DATE "
                   "'YYYYMMDD', "
                   "f FILLER CHAR(2), g POSITION(40:41) CHAR(5), \"H 1\" DECIMAL(5,2)")
                .places(),
            "a 2+3, b 5+2, c 7+3, d 12+1, e 20+8, - 28+2, g 40+5, h_1 45+3");
  EXPECT_EQ(control("FIELDS TERMINATED BY X'09' OPTIONALLY ENCLOSED BY '\"'", "a POSITION(1:2)").places(),
            "a 1+2");
  EXPECT_TRUE(fields("a POSITION(1) CHAR TERMINATED BY WHITESPACE")
                  .fails("line 2: cannot translate the field \"a\", which is TERMINATED"));
  EXPECT_TRUE(fields("a INTEGER EXTERNAL").fails("cannot tell where"));
}

TEST(Sqlldr, Datatypes) {
  EXPECT_EQ(fields("a INTEGER EXTERNAL(3)").keys(), R"({"type": "numeric", "align": "left"})"_json);
  EXPECT_EQ(fields("a ZONED(4,2)").keys(), R"({"storage": "zoned", "decimals": 2})"_json);
  EXPECT_EQ(fields("a DATE(9)").keys(),
            R"({"format": "FLDD-MON-YY", "first_year": 1950, "align": "left"})"_json);
  EXPECT_EQ(fields("a TIMESTAMP(3) \"yyyy-mm-dd hh24:mi:ssXff3\"").keys()["format"],
            "FLYYYY-MM-DD HH24:MI:SS.FF3");
  EXPECT_EQ(control("BYTEORDER LITTLE", "a SMALLINT UNSIGNED").keys(),
            R"({"storage": "binary", "signed": false})"_json);
  EXPECT_EQ(control("INFILE a \"fix 2\"", "a CHAR(2) PRESERVE BLANKS").keys(),
            R"({"type": "text", "trim": "none", "blank": "keep"})"_json);
  EXPECT_TRUE(fields("a POSITION(1:4) INTEGER").fails("add EXTERNAL"));
  EXPECT_EQ(fields("a DATE(8) 'fxyyyymmdd'").keys()["format"], "YYYYMMDD");
  EXPECT_TRUE(fields("a DATE 'J'").fails("the date mask \"J\""));
  EXPECT_TRUE(fields("a VARCHAR(9)").fails("line 2: cannot translate \"VARCHAR\""));
}

TEST(Sqlldr, TheFile) {
  const Json spec =
      Import{"sqlldr",
             "#!/bin/sh\ncat <<END\nOPTIONS (SKIP=2, ERRORS=5, SILENT=(HEADER, FEEDBACK))\n-- A remark\n"
             "load data characterset WE8EBCDIC500 infile /in/a-b.dat \"fix 9\" badfile 'b'\n"
             "concatenate 2 truncate into table t (a char(2))\nEND\n"}
          .spec();
  for (const auto& [key, value] :
       R"({"header": 2, "on_error": "reject", "reject_limit": 5, "encoding": "ibm-500",
         "framing": "fixed", "record_length": 18, "strategy": "overwrite", "unit": "bytes"})"_json
           .get<Json::object_t>()) {
    EXPECT_EQ(spec[key], value) << key;
  }
  EXPECT_EQ(control("CHARACTERSET UTF8 LENGTH SEMANTICS CHAR", "a POSITION(1:2)").spec()["unit"], "bytes");
  EXPECT_EQ(control("CHARACTERSET UTF8 LENGTH CHAR", "a CHAR(2), b CHAR(2)").spec()["unit"], "characters");
  EXPECT_TRUE(
      control("CHARACTERSET UTF8 LENGTH CHAR", "a POSITION(3) CHAR(2)").fails("a length in characters"));
  for (const char* clause : {"CONTINUEIF (1) = '*'", "CHARACTERSET XX9", "INFILE 'a' \"var 3\""})
    EXPECT_TRUE(control(clause, "a CHAR").fails("line 1: cannot translate")) << clause;
  EXPECT_TRUE((Import{"sqlldr", "OPTIONS (LOAD=9) LOAD DATA INTO TABLE t (a CHAR)"}.fails("a limit")));
  EXPECT_TRUE(fields("a CHAR) oops INTO TABLE u (b CHAR").fails("\"oops\""));
}

TEST(Sqlldr, Tests) {
  const Json spec =
      Import{"sqlldr",
             "LOAD DATA APPEND INTO TABLE s.Head WHEN (1) = 'HD' AND (b != BLANKS) (a CHAR(2), b CHAR(2))\n"
             "INTO TABLE tail REPLACE WHEN ((1:1) = X'54') (c CHAR(2) NULLIF (1:2) = 'TX')"}
          .spec();
  const Json& types = spec["records"];
  EXPECT_EQ(spec["match"], "all");
  EXPECT_EQ(types[0]["target"], "s.head");
  EXPECT_EQ(types[0]["when"], R"([{"start": 1, "length": 2, "value": ["HD"]},
                                  {"not": [{"start": 3, "length": 2, "value": [""]}]},
                                  {"not": [{"start": 1, "length": 2, "value": [""]},
                                           {"start": 3, "length": 2, "value": [""]}]}])"_json);
  EXPECT_EQ(Import::places_of(types[1]), "c 5+2");
  EXPECT_EQ(types[1]["columns"][0]["when"],
            R"([{"not": [{"start": 1, "length": 2, "value": ["TX"]}]}])"_json);
  EXPECT_EQ(types[1]["strategy"], "overwrite");
  EXPECT_EQ(types[2], R"({"skip": true})"_json);
  EXPECT_EQ(fields("a CHAR) INTO TABLE u (b CHAR, r RECNUM").spec()["records"].size(), 2);
}

TEST(Sqlldr, SqlStrings) {
  EXPECT_EQ(fields("a CHAR(2) \"ltrim(rtrim(:A))\"").keys(), R"({"type": "text", "trim": "both"})"_json);
  EXPECT_EQ(fields("a CHAR(8) \"TO_DATE(TRIM(:a), 'YYYYMMDD')\"").keys()["format"], "FLYYYYMMDD");
  EXPECT_EQ(fields("a CHAR(2) \":a || :b\", b INTEGER EXTERNAL(2)").places(), "a 1+2, a, b 3+2, :b 3+2");
  EXPECT_EQ(fields(R"(a EXPRESSION "'x''); DROP TABLE t; --'", b CHAR)").keys()["expression"],
            "'x''); DROP TABLE t; --'");
  for (const char* sql :
       {"soundex(:a)", ":b", "(select 1 from dual)", ":a; drop table t", "to_date(:a)", "upper(:a"})
    EXPECT_TRUE(fields(concat("a CHAR \"", sql, "\"")).fails("line 2: cannot translate")) << sql;
  EXPECT_EQ(fields("a CHAR \"soundex(:a)\"", R"j({"columns": [{"name": "a", "expression": "f(a)"}]})j")
                .keys(1)["expression"],
            "f(a)");
}

TEST(Sqlldr, CommentsHideNoOption) {
  const Import import{"sqlldr",
                      "OPTIONS -- a\n(SKIP=1 -- (b\n) /* c */\nLOAD -- d\nDATA INTO TABLE t (a CHAR)"};
  EXPECT_EQ(import.spec()["header"], 1);
}

TEST(Sqlldr, ExternalTables) {
  const std::string source = R"(CREATE TABLE other (a int);
    CREATE TABLE e (id NUMBER(4), paid NUMBER(7,2), day DATE, name VARCHAR2(9 BYTE) NOT NULL)
    ORGANIZATION EXTERNAL (TYPE ORACLE_LOADER DEFAULT DIRECTORY d ACCESS PARAMETERS (
      RECORDS DELIMITED BY NEWLINE STRING SIZES ARE IN CHARACTERS BADFILE d:'e.bad' SKIP 1 LOAD WHEN (kind != 'X')
      FIELDS LRTRIM MISSING FIELD VALUES ARE NULL (kind (1:1), id POSITION(2:5) CHAR(4), paid (*:+7),
        day CHAR(8) DATE_FORMAT DATE MASK "yyyymmdd", name CHAR(9))) LOCATION ('e.dat')) REJECT LIMIT UNLIMITED;)";
  const Import import{"sqlldr", source};
  EXPECT_EQ(import.places(), "- 1+1, id 2+4, paid 6+7, day 13+8, name 21+9");
  EXPECT_EQ(import.keys(2)["type"], "numeric(7,2)");
  EXPECT_EQ(import.keys(4)["trim"], "both");
  EXPECT_EQ(control("LRTRIM", "a CHAR(2) NULLIF a = 'x'").keys()["when"][0]["not"][0]["value"],
            R"(["x", " x"])"_json);
  EXPECT_EQ(import.spec()["unit"], "characters");
  EXPECT_EQ(import.spec()["on_error"], "reject");
  EXPECT_TRUE((Import{"sqlldr", source + "\n" + source}.fails("the second of 2 layouts")));
}

TEST(Sqlldr, Limits) {
  EXPECT_TRUE(fields("a CHAR NULLIF " + repeated("(", 1000)).fails("54000"));
  EXPECT_TRUE(fields("a CHAR NULLIF " + repeated("a = 'x' OR a = 'y' AND ", 1000)).fails("54000"));
  EXPECT_TRUE(fields("a CHAR \"" + repeated("(", 1000) + "\"").fails("54000"));
  EXPECT_TRUE(
      fields("a CHAR \"" + repeated("least(1, ", 40) + "1" + repeated(")", 40) + "\"").fails("expands past"));
  EXPECT_TRUE(fields(std::string(limits::kLayoutBytes, ' ')).fails("larger than the limit"));
}

}  // namespace
}  // namespace fixedwidth::importing
