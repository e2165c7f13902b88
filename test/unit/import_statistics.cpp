#include "common/limits.h"
#include "importing.h"

namespace fixedwidth::importing {
namespace {

constexpr const char* kSkip = R"({"transformations": "skip"})";

Import sas(const std::string& statements, std::string overrides = "{}") {
  return {"sas", "data d;\n" + statements + "\nrun;", std::move(overrides)};
}
Import stata(std::string source, std::string overrides = "{}") {
  return {"stata", std::move(source), std::move(overrides)};
}
Import spss(std::string source, std::string overrides = "{}") {
  return {"spss", std::move(source), std::move(overrides)};
}

TEST(Sas, Pointers) {
  EXPECT_EQ(
      sas("input a 1-2 b $ 3 c $4-5 @10 d 3.1 +2 e $char2. +(-4) 'F g'n $1. h 20-22 .2 (q08-q10) (2*1. +1);")
          .places(),
      "a 1+2, b 3+1, c 4+2, d 10+3, e 15+2, f_g 13+1, h 20+3, q08 23+1, q09 24+1, q10 26+1");
  EXPECT_EQ(sas("input ('1'n-'3'n) (1.);").places(), "_1 1+1, _2 2+1, _3 3+1");
  const Import lines = sas("input a 1 / b 1 #4 c 1; input d 1;");
  EXPECT_EQ(lines.spec()["lines"], 5);
  EXPECT_EQ(lines.keys(2)["line"], 4);
  for (const char* input : {"a b", "a : 3.", "@1 a", "a 1. @@", "@n a 1.", "a &w..", "x{1} 2."})
    EXPECT_TRUE(sas(concat("input ", input, ";")).fails("line 2: cannot translate")) << input;
}

TEST(Sas, Informats) {
  EXPECT_EQ(sas("input a 4.2;").keys(),
            R"({"type": "numeric", "decimals": 2, "null_if": [".", ".A-.Z"]})"_json);
  EXPECT_EQ(sas("input a $4.;").keys(), R"({"type": "text", "trim": "both", "null_if": "."})"_json);
  EXPECT_EQ(sas("input a $char4.;").keys(), R"({"type": "text"})"_json);
  EXPECT_EQ(sas("length n 3 a $ 4; input a 1-4;").keys()["type"], "text");
  EXPECT_EQ(sas("input a mmddyy10.;").keys()["format"], "FLMM/DD/YYYY");
  EXPECT_EQ(sas("options yearcutoff=1950; input a date7.;").keys()["first_year"], 1950);
  EXPECT_EQ(sas("input a s370fpd3.1;").keys()["storage"], "packed");
  EXPECT_EQ(sas("missing r; input a 2.;").keys()["null_if"], R"([".", ".A-.Z", "R", "r"])"_json);
  EXPECT_TRUE(sas("input a mine3.;").fails("the informat \"mine3.\" of \"a\""));
}

TEST(Sas, InformatsThatMarkMissingValues) {
  const auto with = [](const std::string& invalue, const std::string& input) {
    return Import{"sas", concat("proc format; invalue ", invalue, "; run;\ndata d; input ", input, "; run;")};
  };
  const Import number = with("N4F '-9.9' = . '-8.8', '-7.7' = .A OTHER = (|4.1|)", "@3 a N4F. b 1.");
  EXPECT_EQ(number.places(), "a 3+4, b 7+1");
  EXPECT_EQ(number.keys(),
            R"({"type": "numeric", "decimals": 1, "null_if": [".", "-9.9", "-8.8", "-7.7", ".A-.Z"]})"_json);
  EXPECT_EQ(with("day '-9' = . other = [mmddyy10.]", "a day10.").keys(),
            R"({"format": "FLMM/DD/YYYY", "first_year": 1926, "null_if": [".", "-9", ".A-.Z"]})"_json);
  for (const char* invalue : {"n 'x' = 1 other = [2.]", "n 'x' = .5 other = [2.]", "n 'x' = .",
                              "n 'x' = . other = [2.] 'y' = 3", "n 'xyz' = . other = [2.]"})
    EXPECT_TRUE(with(invalue, "a n.").fails("line 2: cannot translate the informat")) << invalue;
  EXPECT_TRUE(with("n 'x' = . other = [2.]", "a n3.").fails("the informat"));
}

TEST(Sas, AWholeProgram) {
  const Import import{"sas", R"(* Don't INPUT x 1-9; %let dir = /in; filename raw "&dir/a;b" lrecl=9 recfm=f;
    proc format; value f 1 = 'data; input'; run; %setup(a, b)
    data lib.d (drop=c rename=(b=bee)); infile raw firstobs=2 missover; /* input y 1; */
    input a 1-2 b 3-4 c 5-6; label a = 'It''s A' b = The second; format a f.;
    data e; set lib.d; a = 0; run;)"};
  EXPECT_EQ(import.places(), "a 1+2, bee 3+2, - 5+2");
  EXPECT_EQ(import.keys()["description"], "It's A");
  EXPECT_EQ(import.keys(1)["description"], "The second");
  EXPECT_EQ(import.spec()["record_length"], 9);
  EXPECT_EQ(import.spec()["header"], 1);
  EXPECT_EQ(sas("input a 1-2;").spec()["short"], "error");
  EXPECT_EQ(sas("input a 1-2; datalines;\n1 'input\n").keys()["align"], "left");
  EXPECT_TRUE(sas("input a 1; data e; input b 1;").fails("the second of 2 layouts"));
  EXPECT_TRUE(sas("infile x obs=9; input a 1;").fails("the option \"obs\""));
}

TEST(Sas, RecordTypes) {
  for (const char* branches :
       {"if t = 'H' then input a 2-3; else if t in ('P', 'Q') then do; input b 2-5; end; else delete;",
        "select (t); when ('H') input a 2-3; when ('P', 'Q') input b 2-5; otherwise delete; end;",
        "if t = 'H' then do; input a 2-3; output; end; if t = 'P' or t = 'Q' then do; input b 2-5; output; "
        "end;"}) {
    const Json types = sas(concat("input t $ 1 @; ", branches)).spec()["records"];
    ASSERT_EQ(types.size(), 3) << branches;
    EXPECT_EQ(Import::places_of(types[0]), "t 1+1, a 2+2");
    EXPECT_EQ(types[1]["when"], R"([{"field": "t", "value": ["P", "Q"]}])"_json);
    EXPECT_EQ(types[2]["skip"], true);
  }
  EXPECT_EQ(sas("input t 1 @; if t = 2; input a 2-3;").spec()["when"],
            R"([{"field": "t", "value": ["2"]}])"_json);
  EXPECT_TRUE(sas("input t 1 @; if t > 2 then input a 2;").fails("an INPUT that depends"));
  EXPECT_TRUE(sas("input t 1; if t = 2 then input a 2;").fails("more lines for some records"));
}

TEST(Sas, AStatementThatChangesValuesIsTranslatedOrRefused) {
  EXPECT_EQ(sas("input a 1-2 b 3; if a = 99 then a = .;").places(), "a 1+2, a, b 3+1");
  for (const char* statement :
       {"a = lag(a);", "total + a;", "array v{1} a; do i = 1 to 1; v{i} = 0; end;", "%recode(a);",
        "retain n 0;", "if _n_ > 9 then stop;", "if a = .r then a = 0;", "retain n; if a then n = 1;"}) {
    const std::string source = concat("input a 1-2;\n", statement);
    EXPECT_TRUE(sas(source).fails("line 3: cannot translate")) << statement;
    EXPECT_TRUE(sas(source).fails("\"transformations\": \"skip\"")) << statement;
    EXPECT_EQ(sas(source, kSkip).places(), "a 1+2") << statement;
  }
}

TEST(Sas, NothingIsPassedOverForItsLikeness) {
  for (const char* statement : {"x{1} = .;", "x(1) = .;", "list + a;", "%recode(a)"})
    EXPECT_TRUE(sas(concat("input a 1;\n", statement)).fails("line 3: cannot translate")) << statement;
  EXPECT_TRUE(sas("options obs=10; input a 1;").fails("a limit on the number of records"));
  EXPECT_EQ(sas("options obs=10; options obs=max firstobs=3; input a 1;").spec()["header"], 2);
}

TEST(Statistics, AFieldMustLieWithinTheStatedLength) {
  for (const char* limit : {"infile f lrecl=4;", "infile f lrecl=9 ls=4 truncover;", "infile f linesize=4;",
                            "options lrecl=4; infile f;", "filename f 'f' lrecl=4; infile f;"}) {
    EXPECT_TRUE(sas(concat(limit, "input a 1-2\nb 3-5;")).fails(R"(line 3: "b" ends at 5, but L)")) << limit;
    EXPECT_EQ(sas(concat(limit, "input a 1-4 / b 1-4;")).places(), "a 1+4, b 1+4") << limit;
  }
  EXPECT_EQ(sas("options lrecl=4 ls=4; infile f lrecl=5; input a 1-5;").places(), "a 1+5");
  const std::string handle = "file handle h /name='f' /lrecl=4.\ndata list file=h /";
  EXPECT_TRUE(spss(handle + "a 1-5.").fails(R"(line 2: "a" ends at 5, but LRECL is only 4)"));
  EXPECT_EQ(spss(handle + "a 1-4.").places(), "a 1+4");
}

TEST(Statistics, ASpecialMissingValueIsNotTakenForAPlainDot) {
  const auto markers = [](const Import& import) { return import.keys()["null_if"].dump(); };
  for (const char* test : {"a = .", ". < a", "a in (1, .)"}) {
    const std::string source = concat("missing r; input a 1-2; if ", test, " then b = 1;");
    EXPECT_EQ(markers(sas(source)), R"(["."])") << test;
  }
  const std::string infix = "infix a 1-2 b 3-4 using f\n";
  for (const char* command : {"gen c = a != .", "recode a (. = 0), gen(c)"})
    EXPECT_EQ(markers(stata(infix + command)), R"(["."])") << command;
  const std::string copied = stata(infix + "gen c = a\ngen d = c == .").spec().dump();
  EXPECT_EQ(copied.find(".A-.Z"), copied.rfind(".A-.Z")) << "only b may keep the marker: " << copied;
  EXPECT_NE(copied.find(".A-.Z"), std::string::npos);
  for (const char* command : {"gen c = a < .", "gen c = missing(a)", "gen c = a > 1 & b == ."})
    EXPECT_EQ(markers(stata(infix + command)), R"([".",".A-.Z"])") << command;
}

TEST(Spss, ALimitOnCasesIsRefusedWhereverItStands) {
  EXPECT_TRUE(spss("title 'x'.\nn of cases 5.\ndata list /a 1.").fails("line 2: cannot translate a limit"));
  EXPECT_TRUE(spss("data list /a 1.\nn 5.").fails("line 2: cannot translate"));
  EXPECT_EQ(spss("n of cases 5.\ndata list /a 1.", kSkip).places(), "a 1+1");
  EXPECT_EQ(spss("get file='x'.\nn 5.\nlist.\ndata list /a 1.").places(), "a 1+1");
}

TEST(Spss, SaveChoosesAndRenamesVariables) {
  const auto saved = [](const char* commands) { return spss(concat("data list /a b c 1-3.\n", commands)); };
  EXPECT_EQ(saved("save outfile=keep /drop=b /compressed.").places(), "a 1+1, - 2+1, c 3+1");
  EXPECT_EQ(saved("xsave /outfile='x' /keep b to c.").places(), "- 1+1, b 2+1, c 3+1");
  EXPECT_EQ(saved("save outfile='x' /rename=(a b=b a) (c=d) /keep=a d.").places(), "- 1+1, a 2+1, d 3+1");
  EXPECT_EQ(saved("save outfile='x' /drop=a /rename b c=x y /map.").places(), "- 1+1, x 2+1, y 3+1");
  EXPECT_TRUE(saved("save outfile='x' /keep=a c b /drop=a to c.").fails("that KEEP has reordered"));
  EXPECT_TRUE(saved("temporary.\nselect if a = 1.\nsave outfile='x'.").fails("line 4: cannot translate"));
  EXPECT_TRUE(saved("filter by a.\nsave outfile='x' /unselected=delete.").fails("line 3: cannot translate"));
}

TEST(Stata, NothingIsPassedOverForItsLikeness) {
  for (const char* command : {"set obs 9", "recast int a, force", "clear matrix\negen b = max(a)"})
    EXPECT_TRUE(stata(concat("infix a 1-3 using f\n", command)).fails("cannot translate")) << command;
}

TEST(Spss, SettingsCountUntilTheCasesAreRead) {
  const auto reads_zero = [](const char* between) {
    return spss(concat("data list /a 1-2.\n", between, "set blanks=0.\nexecute.")).keys().contains("blank");
  };
  EXPECT_TRUE(reads_zero(""));
  EXPECT_FALSE(reads_zero("list.\n"));
  EXPECT_FALSE(reads_zero("begin data\n12\nend data.\n"));
  EXPECT_EQ(spss("data list /a 1-17 (datetime).").keys()["format"], "FLDD-MON-YYYY HH24:MI");
}

TEST(Stata, Dictionaries) {
  const Import import = stata(R"(dictionary using "a {b}.dat" {
    * A remark }
    _firstlineoffile(3) _lines(3)
    _column(2) byte a :yesno %5f "Say "yes" or no"
    _skip(1) str9 b %2S /* more */ long c %4.2f "50% of it"
    _newline numeric d %3f
  }
  01 data)");
  EXPECT_EQ(import.places(), "a 2+5, b 8+2, c 10+4, d 1+3");
  EXPECT_EQ(import.keys(),
            R"({"type": "integer", "decimals": 0, "align": "left", "null_if": [".", ".A-.Z"], "line": 1,
                "description": "Say \"yes\" or no"})"_json);
  EXPECT_EQ(import.keys(1)["trim"], "none");
  EXPECT_EQ(import.keys(2)["decimals"], 2);
  EXPECT_EQ(import.keys(3)["line"], 2);
  EXPECT_EQ(import.spec()["lines"], 3);
  EXPECT_EQ(import.spec()["header"], 2);
  EXPECT_TRUE(stata("dictionary {\n_column(1) a %f\n}")
                  .fails("line 2: cannot translate \"a\", whose format has no width"));
  EXPECT_TRUE(stata("infile using a.dct").fails("in another file"));
}

TEST(Stata, Infix) {
  for (const char* source : {"infix a 1-2 str b 3 x1-x2 4-7 using f, clear",
                             "infix dictionary {\n a 1-2\n str1 b 3-3\n x1 x2 4-7\n}",
                             "#delimit ;\n* infix\n z 1;\nqui infix\n a 1 - 2 // one; two\n str b 3\n x1 4-5 "
                             "x2 6-7\n using `\"f\"';"}) {
    EXPECT_EQ(stata(source).places(), "a 1+2, b 3+1, x1 4+2, x2 6+2") << source;
  }
  EXPECT_EQ(stata("infix 3 lines 1: a 1 b 3:1-2 using f").keys(1)["line"], 3);
  const std::string as_text = R"({"columns": [{"name": "a", "type": "text"}]})";
  EXPECT_FALSE(stata("infix long a 1-5 using f", as_text).keys().contains("decimals"));
  EXPECT_EQ(stata("infix a 1 A 2 using f").places(), "a 1+1, a_2 2+1");
}

TEST(Stata, CommandsCountUntilTheDataIsSaved) {
  const std::string infix = "infix a 1-2 b 3 c 4 using f\n";
  const Import import =
      stata(infix + "rename a id\nlabel var id `\"The \"id\"\"'\ndrop c*\nsave x\nreplace b = 0");
  EXPECT_EQ(import.places(), "id 1+2, b 3+1, - 4+1");
  EXPECT_EQ(import.keys()["description"], "The \"id\"");
  EXPECT_EQ(stata("infile using d\nreplace a = a / 10\ndictionary {\n a %2f\n}").places(), "a 1+2, a");
  for (const char* command :
       {"egen m = mean(a)", "replace a = 0 in 1", "do other", "by b: gen n = 1", "replace a = a[_n-1]",
        "foreach v in a { \nreplace a = 0\n}", "if 1 replace a = 0", "replace a = `x'"}) {
    EXPECT_TRUE(stata(infix + command).fails("cannot translate")) << command;
    EXPECT_EQ(stata(infix + command, kSkip).places(), "a 1+2, b 3+1, c 4+1") << command;
  }
}

TEST(Spss, DataList) {
  EXPECT_EQ(
      spss("DATA LIST FIXED / a 1-2 b, c 3-6 (A) q1 TO q2 7-8\n d e f g (2X, F3.1, T20, 2(A1, 1X), N2).")
          .places(),
      "a 1+2, b 3+2, c 5+2, q1 7+1, q2 8+1, d 11+3, e 20+1, f 22+1, g 24+2");
  for (const char* format : {"(2)", "(F,2)", "(F4.2)"})
    EXPECT_EQ(spss(concat("data list /a 1-4 ", format, ".")).keys()["decimals"], 2);
  EXPECT_EQ(spss("data list /a 1-10 (adate).").keys()["format"], "FLMM/DD/YYYY");
  EXPECT_EQ(
      spss("get data /type=txt /file='f' /arrangement=fixed /variables= /1 a 0-1 F2.0 v 2-2 1X b 3-5 A3.")
          .places(),
      "a 1+2, b 4+3");
  EXPECT_FALSE(
      spss("get data /type=txt /arrangement=fixed /variables= a 0-3 F4.2.").keys().contains("decimals"));
  EXPECT_EQ(spss("data list /a 1.\nmissing values a (9, '$9').\ncompute b = a.").places(), "a 1+1, b");
  EXPECT_TRUE(spss("data list free / a b.").fails("not FIXED"));
  EXPECT_TRUE(
      spss("data list /\n a b 1-3.").fails("line 2: 2 variables from \"a\" on cannot share 3 columns"));
  EXPECT_TRUE(spss("data list / a 1-8 (adate).").fails("first_year"));
  EXPECT_TRUE(spss("input program.\ndata list / a 1.\nreread.\ndata list / b 1.\nend input program.")
                  .fails("line 3"));
}

TEST(Spss, AWholeProgram) {
  const Import import = spss(R"(* It's DATA LIST / x 1
  and more.
FILE HANDLE h / NAME='a.dat' /MODE=IMAGE /LRECL=8.
DATA LIST FILE=h SKIP=1 /* the first */
  / a 1-2

  b 3-4
VAR LABELS a 'One, ' + "two" / b 'B.'.
VALUE LABELS a 1 'x'.
MISSING VALUES a (98 THRU HI).  /* codes */
BEGIN DATA
compute b=1.
END DATA.
TEMPORARY.
SELECT IF a = 1.
FREQUENCIES ALL.
SAVE OUTFILE='x'.
COMPUTE a = 0.)");
  EXPECT_EQ(import.places(), "a 1+2, b 3+2");
  EXPECT_EQ(import.keys()["description"], "One, two. Missing values: 98 THRU HI");
  EXPECT_EQ(import.spec()["record_length"], 8);
  EXPECT_FALSE(import.spec().contains("where"));
  for (const char* command : {"COUNT n = a (1).", "COMPUTE b = LAG(a).", "SAMPLE .5.", "COMPUTE #s = 1."}) {
    EXPECT_TRUE(spss(concat("data list /a 1.\n", command)).fails("line 2: cannot translate")) << command;
    EXPECT_EQ(spss(concat("data list /a 1.\n", command), kSkip).places(), "a 1+1") << command;
  }
}

TEST(Statistics, Limits) {
  EXPECT_TRUE(sas("input (x1-x999999999) (1.);").fails("54000"));
  EXPECT_TRUE(sas("input a 1; " + repeated("do; ", 1000)).fails("54000"));
  EXPECT_TRUE(stata("infix a 1 using f\ngen b = " + repeated("!", 1000)).fails("54000"));
  EXPECT_TRUE(spss("data list / a (" + repeated("(", 1000) + ".").fails("54000"));
  EXPECT_TRUE(spss("data list / x1 to x30000 1-30000.").fails("more variables than the limit"));
  for (const char* format : {"sas", "stata", "spss"})
    EXPECT_TRUE((Import{format, std::string(limits::kLayoutBytes + 1, ' ')}.fails("larger than the limit")));
}

}  // namespace
}  // namespace fixedwidth::importing
