#include "importing.h"

namespace fixedwidth::importing {
namespace {

Import copybook(std::string source, std::string overrides = "{}") {
  return {"copybook", std::move(source), std::move(overrides)};
}

Import field(const std::string& clauses, std::string overrides = "{}") {
  return copybook("01 R. 05 A " + clauses + ".", std::move(overrides));
}

std::string card(std::string code, std::string_view identification) {
  code.resize(72, ' ');
  return concat(code, identification, '\n');
}

TEST(CopybookSource, EveryFormGivesTheSameFields) {
  for (const std::string& source : std::initializer_list<std::string>{
           "01 R.\n  05 A-B PIC X(2).\n  05 C PIC 9(3).",
           "\xEF\xBB\xBF       01 r.\r\n           05 a-b pic xx.\r\n           05 c Picture Is 999.\r\n\x1A",
           "\t01 R.\r\t\t05 A-B\tPIC X(2).\r\t\t05 C\n\t\tPIC 9(3)",
           concat("000100 01 R.\n000200* 05 GONE PIC X.\n000300/\n000400D    05 DEBUG PIC X.\n",
                  "000500     05 A-B PIC X(2).\n000600     EJECT\n000700     05 C PIC 9(3)."),
           card("CHG001 01 R.", "00000100") + card("CHG001     05 A-B PIC", "00000200") +
               card("CHG001        X(2).", "00000300") + card("           05 C PIC 9(3).", "PAYROLL"),
           concat("       01 R.\n           05 A-\n      -       B PIC X(2) VALUE 'it''s. \n",
                  "      -    ' PIC X.'.\n           05 C PIC 9(3)."),
           concat("       >>SOURCE FORMAT IS FREE\n01 R. *> it's a record\n",
                  "05 A-B PIC X(2), VALUE ALL '*'; .\n05 C PIC 9(3)."),
           "       05 A-B PIC X(2).\n       05 C" + std::string(80, ' ') + "PIC 9(3).",
           concat("       01 R GLOBAL.\n       05 A-B PIC X (2).\n       88 OK VALUES 'A' THRU 'F', 'Z'.\n",
                  "       05 C PIC 9(3) VALUE ZERO.\n       66 ALIAS RENAMES A-B THRU C.\n",
                  "       77 WORK PIC X(9)."),
           concat("           EXEC SQL DECLARE T TABLE (A CHAR(2)) END-EXEC.\n       01 R.\n",
                  "           10 A-B PIC X(2).\n           10 C PIC 9(3).")}) {
    EXPECT_EQ(copybook(source).places(), "a_b 0+2, c 2+3") << source;
  }
}

TEST(CopybookSource, FaultsNameTheirLine) {
  EXPECT_TRUE(copybook("01 R.\n05 A PIC X\n05 B PIC X.").fails("line 3: expected a clause or a full stop"));
  EXPECT_TRUE(
      copybook("01 R.\n05 A PIC X DYNAMIC LENGTH.").fails("line 2: cannot translate the clause \"DYNAMIC\""));
  EXPECT_TRUE(copybook("01 R.\n\nCOPY OTHER.").fails("line 3: cannot translate the statement \"COPY\""));
  EXPECT_TRUE(copybook("01 R.\n05 A PIC X.\n10 B PIC X.").fails("line 3: \"b\" stands below \"a\""));
  EXPECT_TRUE(copybook("01 R.\n05 A.").fails("line 2: \"a\" has neither"));
  EXPECT_TRUE(copybook("01 R.\n55 A PIC X.").fails("line 2: invalid level number 55"));
  EXPECT_TRUE(copybook("01 R.\n05 A PIC X VALUE 'open.").fails("line 2: literal has no closing quote"));
  EXPECT_TRUE(copybook("* nothing").fails("describes no fields"));
  EXPECT_TRUE(
      copybook(card("       01 R.", "00000100") + card("       05 A PIC X.", "05 B PIC X.")).fails("line 2"));
  for (const char* clauses :
       {"PIC 9(0)", "PIC 9V9V9", "PIC 9S", "PIC X(3", "PIC X COMP-3", "PIC 9 COMP-1", "PIC S9(39)",
        "PIC 9 COMP SIGN LEADING", "PIC 9 PIC 9", "PIC X OCCURS 0", "PIC X OCCURS 1 TO 3"}) {
    EXPECT_TRUE(field(clauses).fails("layout line 1")) << clauses;
  }
}

TEST(CopybookField, PicturesAndUsages) {
  struct Case {
    const char* clauses;
    int length;
    const char* keys;
  };
  for (const auto& [clauses, length, keys] : std::initializer_list<Case>{
           {"PIC A(2)X9", 4, R"({"type": "text"})"},
           {"PIC X(4) JUSTIFIED RIGHT", 4, R"({"type": "text", "trim": "both"})"},
           {"PIC 99/99/99", 8, R"({"type": "text"})"},
           {"PIC 9(4)", 4, R"({"type": "smallint", "storage": "zoned", "signed": false})"},
           {"PIC S9(10)", 10, R"({"type": "bigint", "storage": "zoned"})"},
           {"PIC S9(3)V99 SIGN LEADING SEPARATE", 6,
            R"j({"type": "numeric(5,2)", "storage": "zoned", "decimals": 2, "sign": "leading"})j"},
           {"PIC SPP999", 3, R"j({"type": "numeric(5,5)", "storage": "zoned", "decimals": 5})j"},
           {"PIC S999PP COMP-3", 2, R"({"type": "integer", "storage": "packed", "decimals": -2})"},
           {"PIC 9(38) PACKED-DECIMAL", 20,
            R"j({"type": "numeric(38,0)", "storage": "packed", "signed": false})j"},
           {"PIC 9(4) COMP", 2, R"({"type": "smallint", "storage": "binary", "signed": false})"},
           {"PIC 9(4) COMP-5", 2, R"({"storage": "binary", "signed": false, "byte_order": "big"})"},
           {"PIC S9(9)V99 USAGE IS COMPUTATIONAL", 8,
            R"j({"type": "numeric(11,2)", "storage": "binary", "signed": true, "decimals": 2})j"},
           {"PIC 9(3) COMP-6", 2,
            R"({"type": "smallint", "storage": "packed", "signed": false, "sign": "none"})"},
           {"PIC N(3)", 6, R"({"type": "text", "double_byte": "utf16"})"},
           {"PIC G(3) DISPLAY-1", 6, R"({"type": "text", "double_byte": "dbcs"})"},
           {"PIC S9(3) NATIONAL SIGN TRAILING SEPARATE", 8,
            R"({"type": "smallint", "storage": "text", "double_byte": "utf16"})"},
           {"PIC **9", 3, R"({"type": "smallint", "storage": "text", "fill": "*"})"},
           {"PIC X(3) COMP-X", 3, R"({ "storage": "binary", "signed": false})"},
           {"BINARY-DOUBLE UNSIGNED", 8, R"({"storage": "binary", "signed": false, "byte_order": "big"})"},
           {"COMP-1", 4, R"({"storage": "ibm_float"})"},
           {"FLOAT-SHORT", 4, R"({"storage": "ieee_float", "byte_order": "big"})"},
           {"PIC +9.9(3)E+99", 10, R"({"type": "double precision"})"},
           {"PIC ---9", 4, R"({"type": "smallint", "storage": "text"})"},
           {"PIC ZZVZZ-", 5,
            R"j({"type": "numeric(4,2)", "storage": "text", "decimals": 2, "blank": "zero"})j"},
           {"PIC $$,$$9.99CR", 11,
            R"j({"type": "numeric(6,2)", "storage": "text", "group_mark": ",", "currency": "$"})j"}}) {
    const Import import = field(clauses, R"({"floats": "ibm"})");
    EXPECT_EQ(import.places(), concat("a 0+", length)) << clauses;
    EXPECT_EQ(import.keys(), Json::parse(keys)) << clauses;
  }
}

TEST(CopybookField, AsksForWhatACopybookDoesNotSay) {
  EXPECT_TRUE(field("COMP-2").fails("\"floats\""));
  EXPECT_TRUE(field("COMP-2", R"({"floats": "vax"})").fails("must be ibm or ieee"));
  EXPECT_TRUE(field("PIC ZZ9,99").fails("\"decimal_mark\""));
  EXPECT_EQ(field("PIC Z.ZZ9,99", R"({"decimal_mark": ","})").keys()["type"], "numeric(6,2)");
  EXPECT_TRUE(field("PIC S9(4) COMP-5", R"({"encoding": "LATIN1"})").fails("\"native_byte_order\""));
  EXPECT_EQ(field("PIC S9(4) COMP-5", R"({"encoding": "ibm-037"})").keys()["byte_order"], "big");
  EXPECT_TRUE(field("PIC N(4)", R"({"encoding": "ibm-930"})").fails("\"national\""));

  const Import mixed =
      copybook("01 R. 05 A PIC 9(4) COMP-5. 05 B PIC 9(4) COMP.", R"({"native_byte_order": "little"})");
  EXPECT_EQ(mixed.keys(0)["byte_order"], "little");
  EXPECT_FALSE(mixed.keys(1).contains("byte_order"));
}

TEST(CopybookRecord, GroupsHandDownUsageAndSign) {
  EXPECT_EQ(copybook("01 R. 05 G COMP-3. 10 A PIC 9(5). 10 H. 15 B PIC S9(2). "
                     "05 S SIGN TRAILING SEPARATE. 10 C PIC S9. 10 D PIC 9. 05 FILLER PIC X(3). 05 PIC X.")
                .places(),
            "a 0+3, b 3+2, c 5+2, d 7+1, - 8+4");
}

TEST(CopybookRecord, SynchronizedAddsSlackBytes) {
  EXPECT_EQ(copybook("01 R. 05 A PIC X. 05 B PIC S9(4) COMP SYNC. 05 C PIC X. 05 D PIC S9(18) COMP SYNC. "
                     "05 E PIC X. 05 F COMP-2 SYNC.",
                     R"({"floats": "ibm"})")
                .places(),
            "a 0+1, b 2+2, c 4+1, d 8+8, e 16+1, f 24+8");
  // Each occurrence is padded, so that the next is aligned too.
  EXPECT_EQ(
      copybook(
          "01 R. 05 A PIC X. 05 G OCCURS 3. 10 B PIC X. 10 C PIC S9(9) COMP SYNC. 10 D PIC XX. 05 E PIC X.")
          .places(),
      "a 0+1, [b 1+1, c 4+4, d 8+2] 1+12, e 37+1");
}

TEST(CopybookRecord, Occurs) {
  const std::string source =
      "01 R. 05 H. 10 N PIC 9. 05 T. 10 N PIC 9.\n"
      "05 G OCCURS 0 TO 4 TIMES DEPENDING ON N OF T ASCENDING KEY IS K INDEXED BY I. 10 K PIC X. 10 V PIC 99 "
      "OCCURS 3.\n"
      "05 Z PIC X.";
  const Import import = copybook(source, R"({"padded": false})");
  EXPECT_EQ(import.places(), "h_n 0+1, t_n 1+1, [k 2+1, v 3+2] 2+7, z 30+1");
  EXPECT_EQ(import.keys(2)["repeat"], R"({"count": "t_n", "max": 4, "padded": false})"_json);
  EXPECT_TRUE(copybook(source).fails("line 2: copybook does not say whether \"g\" is padded"));
  EXPECT_TRUE(field("PIC X OCCURS 3 DEPENDING ON N").fails("not among the fields read before it"));
}

TEST(CopybookRecord, GroupNamesAppearOnlyWhereFieldsClash) {
  EXPECT_EQ(copybook("01 R. 05 HOME. 10 ADDR. 15 CITY PIC X. 15 ZIP PIC X. 05 WORK. 10 ADDR. 15 CITY PIC X. "
                     "05 TWICE PIC X. 05 TWICE PIC X.")
                .places(),
            "home_addr_city 0+1, zip 1+1, work_addr_city 2+1, twice 3+1, twice_2 4+1");
}

TEST(CopybookViews, Redefines) {
  const std::string source =
      "01 R. 05 REC-KIND PIC 9. 05 A PIC X(4). 05 B-VIEW REDEFINES A. 10 B PIC 9(6). 05 Z PIC X.";
  EXPECT_EQ(copybook(source).places(), "rec_kind 0+1, a 1+4, z 7+1");
  EXPECT_EQ(copybook(source, R"({"redefines": {"a": false, "b_view": true}})").places(),
            "rec_kind 0+1, b 1+6, z 7+1");
  EXPECT_EQ(
      copybook(source, R"({"redefines": {"B-VIEW": {"field": "REC-KIND", "value": 2}}})").keys(2)["when"],
      R"([{"field": "rec_kind", "value": 2}])"_json);
  EXPECT_TRUE(copybook(source, R"({"redefines": {"b_veiw": true}})").fails("Perhaps you meant \"b_view\""));
  EXPECT_TRUE(
      copybook("01 R. 05 A PIC X. 05 B PIC X. 05 C REDEFINES A PIC 9.").fails("not the item before it"));
}

TEST(CopybookViews, SeveralRecords) {
  const std::string source = "01 BODY-REC. 05 N PIC 9(3).\n01 HEAD-REC. 05 TAG PIC X.";
  EXPECT_TRUE(copybook(source).fails("does not say when \"body_rec\" applies"));
  EXPECT_EQ(copybook(source, R"({"record": "HEAD-REC"})").places(), "tag 0+1");
  EXPECT_TRUE(
      copybook(source, R"({"redefines": {"body_rec": true, "head_rec": true}})").fails("nothing tells"));
  for (
      const char* overrides :
      {R"({"redefines": {"body_rec": true, "head_rec": {"field": "tag", "value": "H"}}})",
       R"({"records": [{"name": "body_rec"}, {"name": "HEAD-REC", "when": [{"field": "tag", "value": "H"}]}]})"}) {
    const Json types = copybook(source, overrides).spec()["records"];
    EXPECT_EQ(types[0]["name"], "head_rec");
    EXPECT_EQ(types[0]["when"][0]["value"], "H");
    EXPECT_EQ(Import::places_of(types[1]), "n 0+3");
  }
}

TEST(CopybookLimits, AreRefused) {
  EXPECT_TRUE(
      copybook("01 R. 05 G OCCURS 999999999. 10 A PIC X(999999999) OCCURS 999999999.").fails("54000"));
  EXPECT_TRUE(copybook("01 R.\n" + repeated("05 A PIC X.\n", 20'001)).fails("54000"));
  EXPECT_TRUE(
      copybook("01 R. 05 K PIC X. 05 A PIC X(9000). 05 B REDEFINES A." + repeated(" 10 C PIC X.", 9000),
               R"({"redefines": {"b": {"field": "k", "value": ")" + repeated("x", 100'000) + "\"}}}")
          .fails("54000"));
}

}  // namespace
}  // namespace fixedwidth::importing
