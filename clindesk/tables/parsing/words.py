"""What clinics write for "missing", for units, for totals and in the names of columns."""

import re
import unicodedata
from functools import lru_cache

_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_TYPED_ACCENT = re.compile(r"(?<=[a-z][aeiou])['’`´](?!\w)")  # si' for sì
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def narrowed(text: str) -> str:
    """The text with full-width letters and digits made ordinary. NFKC would turn 10² into 102."""
    return text.translate(_FULL_WIDTH)


def level_key(text: str) -> str:
    """The form in which categories are matched: without capitals, accents or outer spaces."""
    if text.isascii() and "'" not in text and "`" not in text:
        return text.strip().lower()
    key = unicodedata.normalize("NFD", narrowed(text).strip().casefold())
    return _TYPED_ACCENT.sub("", _LATIN_ACCENTS.sub("", key))


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in text.split())


SURELY_MISSING = _words(
    "n/a n.a. n.a n.d. n.d n/d nan null <na> (null) \\n ? ?? ??? . .. ... #n/a #na #n/d #n.d. #nv "
    "#null! #nullo! #div/0! #value! #valore! #wert! #ref! #rif! #name? #nome? #num! #error! "
    "#spill! #calc! missing mancante (blank) (vuoto) k.a. s/d not_available non_disponibile no_data"
)
# Missing unless the column's other categories suggest otherwise.
DASHES = _words("- -- --- – — −")
PROBABLY_MISSING = _words("na nd") | DASHES
# Missing among numbers or dates, but a category like any other.
NO_MEASUREMENT = _words(
    "unknown unk nk n/k n.k. nr n/r n.r. np n.p. ne n.e. nv n.v. nc n.c. not_done "
    "not_applicable not_known not_measured not_recorded sconosciuto ignoto non_noto "
    "non_eseguito non_rilevato / * nat"
)
MISSING = SURELY_MISSING | PROBABLY_MISSING | NO_MEASUREMENT
# As outcomes, NR and NC are often "no response" and "no change".
NO_OUTCOME = NO_MEASUREMENT - _words("nr n.r. nc n.c.")
LOST = re.compile(r"(?:lost|pers[oa])(?: (?:to|al) (?:follow.?up|fu))?|ltfu|pending|in attesa")
OPENING_MARKS = tuple("[(<{_*'")
_ENCLOSED = re.compile(r"[\[(<{_*']+([^\d]+?)[\])>}_*']*")


def is_placeholder(key: str) -> bool:
    """Whether it is a word for "missing" that an export has set apart, as in [Not Available]."""
    inside = _ENCLOSED.fullmatch(key)
    said = inside[1].replace("_", " ").strip() if inside else ""
    return said in MISSING or said.startswith("not ")


def says_missing(key: str) -> bool:
    return key in MISSING or (key.startswith(OPENING_MARKS) and is_placeholder(key))


SYNONYMS = (
    _words("yes y si s true vero"),
    _words("no n false falso"),
    _words("male m man maschio uomo"),
    _words("female f woman femmina donna"),
    _words("positive pos positivo +"),
    _words("negative neg negativo -"),
)

TOTAL_ALONE = _words("total totals totale totali grand_total gesamt")
TOTAL = re.compile(
    r"(?:(?:grand |sub-? ?)?tot(?:al[eis]?)?(?: complessivo| generale?)?|sum|somma|summe|gesamt"
    r"|suma|mean|media|average|avg|mittelwert|moyenne|median[ae]?|sd|ds|std|st\.? ?dev|dev\.? ?st"
    r"|min(?:imum|imo)?|max(?:imum)?|massimo|count|conteggio)\b[.:]?(?: .{0,30})?",
    re.IGNORECASE,
)

_SAME_UNIT = {
    spelling: spellings.split()[0]
    for spellings in (
        "years year yrs yr y yo anni anno aa jahre ans anos",
        "months month mo mesi mese",
        "weeks week wk wks settimane settimana",
        "days day d giorni giorno gg",
        "hours hour h hr hrs ore ora",
        "minutes minute min mins minuti",
        "seconds second s sec secondi",
        "kg kgs",
        "lb lbs",
        "g gr",
        "μg ug mcg",
    )
    for spelling in spellings.split()
}
_UNITS = _words(
    "% ‰ ° °c °f mg ng pg m cm mm μm nm in ft l dl cl ml μl fl cc mmhg cmh2o kpa bpm ms hz db mv "
    "mol mmol μmol umol nmol pmol meq u iu ui mu miu kcal gy m2 cm2 mm2 cm3 mm3 € $ £ eur usd"
).union(_SAME_UNIT)
VOLUMES_AND_TIMES = _words("l dl cl ml μl cc days hours minutes seconds")
_RATIO = re.compile(r"(?:[x×*] ?)?(?:10[\^*e]?\d+ ?)?([^\W\d_]*\d?)/([\w.^/ ]+)")


@lru_cache(maxsize=1024)
def unit_key(text: str) -> str:
    """One spelling for each unit, or "" if the text is not a unit."""
    key = level_key(unicodedata.normalize("NFKC", text)).rstrip(".")
    if key in _UNITS:
        return _SAME_UNIT.get(key, key)
    ratio = _RATIO.fullmatch(key)
    if ratio and (ratio[1] in _UNITS or ratio[2] in _UNITS) and key not in MISSING:
        return key.replace("μ", "u").replace("mcg", "ug").replace(" ", "")
    return ""


@lru_cache(maxsize=16)
def name_words(name: str) -> frozenset[str]:
    """The words of a column's name: `PatientID_2` has "patient" and "id", but `pH` is one."""
    spaced = re.sub("(?<=[A-Za-z][a-z])(?=[A-Z])|(?<=[a-z])(?=[A-Z][a-z]{2})", " ", name)
    return frozenset(re.findall(r"[^\W\d_]+", level_key(spaced)))


DEATH_WORDS = _words("death dead died deceased decesso deceduto deceduta morte morto")
ID_WORDS = _words(
    "id mrn ssn uuid guid seqno pid ptid patid subjid usubjid patientid subjectid recordid caseid "
    "studyid sampleid idpaziente identifier identificativo surname cognome lastname firstname "
    "fiscale nosologico barcode accession"
)
PERSON_WORDS = _words(
    "patient pat subject subj participant case record chart sample specimen name paziente pz "
    "soggetto caso cartella campione nome nominativo matricola paciente nhs"
)
NUMBERING_WORDS = _words(
    "no nr n num number code numero codice cod del di first last full medical clinica hospital"
)
COUNTER_WORDS = _words("n nº no nr num number numero row riga prog progr progressivo")
SERIAL_WORDS = _words("no nº nr num number numero code codice cod")
AGE_WORDS = _words("age eta edad alter")
MEASURE_WORDS = AGE_WORDS | _words(
    "years anni months mesi weeks days giorni weight peso height altezza "
    "score dose size diameter diametro length lunghezza duration durata"
)
DATE_WORDS = _words("date dob datum fecha birthdate nascita data")
BIRTH_WORDS = _words("born birth birthdate birthday dob nascita nato nata ddn geburtsdatum")
NOTE_WORDS = _words("note notes comment comments commento commenti remarks osservazioni")
