#include "import/table/headings.h"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>

#include "import/source.h"
#include "import/table/cells.h"

namespace fixedwidth::importing {
namespace {

constexpr size_t kLongestHeading = 120;

struct Spelling {
  Role role;
  std::string_view meaning;  // its name in "headings"
  std::string_view pattern;
};

// The patterns see a heading's letters alone. ~ stands for words that add nothing, and @ for a word that
// means "position". The first match wins.
constexpr Spelling kSpellings[] = {
    {Role::RecordType, "record",
     "(rec|record|row|line|segment)(type|kind|id|code|name)|typeofrecord|rt|record|segment|satzart|"
     "tipo(de)?registro"},
    {Role::Identifier, "",
     "(sas|short|sql|db|database|technical)(field|column|var|variable)?name|mnemonic|"
     "codigod[ae](la)?varia[vb](el|le)|変数名"},
    {Role::Name, "name",
     "~(column|col|attribute)?(name|nm|nome|nombre|nom|naam)~(column)?|var|variables?|variavel|feldname|"
     "bezeichnung|項目名|字段名称?|항목명|필드명|이름"},
    {Role::NameOrPosition, "", "col|column|coluna|columna|spalte"},
    {Role::Field, "",
     "(data)?(field|item|element)s?(id)?|data|attribute|campos?|champs?|feld|veld|zone|項目|字段|항목|필드"},
    {Role::Position, "range",
     "~(@~)?(range|(start|begin|beg|from)(to|and)?(end|to|thru|stop))(@)?|~(positions?|pos|posn|columns|cols|"
     "locations?|loc|posicao|posicoes|posicion(es)?|posizione|positionen|positie|stellen?)~|"
     "~(col|column|byte|char|character|tape)(positions?|pos|locations?|numbers|nos)|位置|위치"},
    {Role::Start, "start",
     "~(@~)?(start|starts|starting|begin|begins|beginning|beg|from|first|offset|initial|inicial|inicio|inic?|"
     "comienzo|inizio|debut|von|desde|anfang|beginn|van)(at)?~(@~)*|intpos|開始位置|起始位置|開始|起始"},
    {Role::End, "end",
     "~(@~)?(end|ends|ending|to|thru|through|last|stop|final|fin|fine|fim|bis|ende|hasta|tot)(at)?~(@~)*|"
     "ate|終了位置|終了|结束位置|結束位置"},
    {Role::Length, "length",
     "~(@~)?(length|len|lng|lgth|lngth|width|size|tamanho|tam|tamano|longitud|longueur|taille|lange|laenge|"
     "lunghezza|lengte|long)~(@~)?|((number|num|no)(of)?|of)(bytes|chars|characters|positions|digits)|"
     "feldlange|"
     "qtd|桁数|バイト数|长度|長度|長さ|길이"},
    {Role::PositionOrLength, "", "bytes?|chars?|characters?|桁|バイト"},
    {Role::Decimals, "decimals",
     "~(implied|assumed)?(decimals?|dec|decs|dp)(places?|digits|positions?)?|scale|"
     "~(casas|cifre|nb|nombre)?~decima(is|les|li|len)|nachkommastellen|dezimal(stellen)?|小数点?|小數"},
    {Role::Precision, "", "precision|prec|precisao|precisione"},
    {Role::Type, "type",
     "~(column|col|sas|storage)?(type|typ|tipo|class)~(dados?|datos?)?|an|charnum|datentyp|"
     "(type|tipo)(and|e|y)(length|size|tamanho|longitud)"},
    {Role::Format, "format",
     "~(sas|cobol|date|input)?(format|fmt|formato|informat|picture|pic|mask|mascara)(clause)?|"
     "(type|format|picture)(format|type|picture)|usage"},
    {Role::Factor, "", "(scale|scaling)factor|multiplier|divisor"},
    {Role::Level, "", "(cobol)?(level|lvl)(no|number)?"},
    {Role::Repeat, "repeat", "occurs|repeats?|repetitions|繰返し"},
    {Role::NullMarker, "null_if", "null(if|value|marker)|missing(value|code)|missingvaluecode"},
    {Role::Value, "value",
     "(fixed|constant|default)?values?|constant|contents?|default|conteudo|contenido|contenu|contenuto|"
     "inhalt|内容"},
    {Role::Example, "", "(example|sample|exemplo|ejemplo)(value|data)?s?"},
    {Role::Description, "description",
     "~(column|long|short)?(description|descr|desc|label|definition|title|meaning|explanations?|"
     "descricao|descripcion|descrizione|beschreibung|libelle|omschrijving).*"},
    {Role::Note, "", "~(comments?|notes?|remarks?|observa[a-z]+|bemerkung(en)?)|備考"}};

const RE2::Set& spellings() {
  static const RE2::Set kSet = [] {
    RE2::Set set(RE2::Options(), RE2::ANCHOR_BOTH);
    for (const Spelling& spelling : kSpellings) {
      std::string pattern = decomposed(spelling.pattern);
      RE2::GlobalReplace(&pattern, R"(\pM)", "");
      RE2::GlobalReplace(
          &pattern, "~",
          "(field|fld|data|record|element|item|variable|var|file|max|maximum|number|no|the|of|in|"
          "de|del|do|da|du|la|campo|champ|variavel)*");
      RE2::GlobalReplace(
          &pattern, "@",
          "(positions?|pos|posn|columns?|cols?|bytes?|chars?|characters?|location|loc|index|point|"
          "posicao|posicion|posizione|positie|coluna|columna|stelle)");
      set.Add(pattern, nullptr);
    }
    set.Compile();
    return set;
  }();
  return kSet;
}

// In lower case, and without accents, blanks or punctuation.
std::string letters_of(std::string_view heading) {
  static const RE2 kOther(R"([^\pL\pN]+)");
  std::string letters = lower(decomposed(heading));
  RE2::GlobalReplace(&letters, kOther, "");
  return letters;
}

Role usual_role(const std::string& letters) {
  std::vector<int> matches;
  if (!spellings().Match(letters, &matches)) return Role::Unknown;
  return kSpellings[std::ranges::min(matches)].role;
}

Role role_named(std::string_view meaning) {
  if (meaning.empty()) return Role::Ignored;
  // The caller's choice of a name outranks any other.
  if (equal_ignoring_case(meaning, "name")) return Role::Identifier;
  std::vector<std::string_view> meanings;
  for (const Spelling& spelling : kSpellings) {
    if (equal_ignoring_case(spelling.meaning, meaning)) return spelling.role;
    if (!spelling.meaning.empty()) meanings.push_back(spelling.meaning);
  }
  // "picture" and "record type" are spellings too.
  if (const Role role = usual_role(letters_of(meaning)); role != Role::Unknown) return role;
  throw Error(sqlstate::kInvalidParameter, concat(quote(meaning), R"( is no meaning for "headings")"),
              concat("Map each heading to null, or to one of: ", join(meanings, ", "), "."));
}

}  // namespace

Vocabulary Vocabulary::usual(const std::map<std::string, std::string>& own) {
  Vocabulary vocabulary;
  vocabulary.knows_usual_ = true;
  for (const auto& [heading, meaning] : own) {
    const std::string letters = letters_of(heading);
    vocabulary.exact_[letters.empty() ? heading : letters] = role_named(meaning);
  }
  return vocabulary;
}

Vocabulary Vocabulary::of_csvkit() {
  Vocabulary vocabulary;
  vocabulary.exact_ = {{"column", Role::Identifier}, {"start", Role::Start}, {"length", Role::Length}};
  return vocabulary;
}

Role Vocabulary::role_of(std::string_view heading) const {
  if (heading.empty() || heading.size() > kLongestHeading) return Role::Unknown;
  const std::string letters = letters_of(heading);
  if (const auto found = exact_.find(letters.empty() ? std::string(heading) : letters); found != exact_.end())
    return found->second;
  if (!knows_usual_) return Role::Ignored;
  // "Field #" and "Column no." count the fields.
  const Role role = usual_role(letters);
  if (heading.ends_with('#') && role != Role::Decimals) return Role::Unknown;
  if (role != Role::Unknown) return role;
  const size_t mark = heading.find_first_of("([/&");
  if (mark == std::string_view::npos) return Role::Unknown;
  const Role first = role_of(heading.substr(0, mark));
  // A remark in brackets, as in "Start (1-based)", does not change the meaning.
  if (heading[mark] == '(' || heading[mark] == '[') return first;
  // "Name / Description" and "Type & Length" mean their first part. Under "Start / Length", 1-5 is no range.
  const bool may_lead = first == Role::Name || first == Role::Type || first == Role::Format;
  return may_lead && usual_role(letters_of(heading.substr(mark))) != Role::Unknown ? first : Role::Unknown;
}

}  // namespace fixedwidth::importing
