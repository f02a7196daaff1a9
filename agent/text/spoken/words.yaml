# What CLDR does not have. `time` is for a full hour, then for any other.
en:
  to: to
  times: times
  number: number
  time: ["{hour} o'clock", "{hour} {minute}"]
  regnal: the {ordinal}
  scales: {k: thousand, m: million, b: billion, bn: billion}
  abbreviations:
    {Dr.: Doctor, Mr.: Mister, Mrs.: Missus, Ms.: Miz, Prof.: Professor, Jr.: Junior, Sr.: Senior,
     Lt.: Lieutenant, Sgt.: Sergeant, Capt.: Captain, Col.: Colonel, Gen.: General, Mt.: Mount,
     Ave.: Avenue, Rd.: Road, Blvd.: Boulevard, Dept.: Department, Vol.: Volume, vs.: versus,
     vs: versus, approx.: approximately, e.g.: for example, i.e.: that is, etc.: et cetera,
     w/o: without, w/: with}
de:
  one: ein
  to: bis
  times: mal
  number: Nummer
  time: ["{hour} Uhr", "{hour} Uhr {minute}"]
  regnal: der {ordinal}
  abbreviations:
    {Dr.: Doktor, Prof.: Professor, Hr.: Herr, Nr.: Nummer, Str.: Straße, z.B.: zum Beispiel,
     z. B.: zum Beispiel, d.h.: das heißt, usw.: und so weiter, bzw.: beziehungsweise, ca.: circa}
es:
  one: un
  to: a
  times: por
  number: número
  time: ["{hour} en punto", "{hour} y {minute}"]
  regnal: "{ordinal}"
  abbreviations: {Sr.: señor, Sra.: señora, Dr.: doctor, Ud.: usted, etc.: etcétera}
fr:
  one: un
  to: à
  times: fois
  number: numéro
  time: ["{hour} heures", "{hour} heures {minute}"]
  abbreviations: {M.: Monsieur, Mme: Madame, Dr: docteur, etc.: et cetera}
it:
  one: un
  to: a
  times: per
  number: numero
  time: ["{hour} in punto", "{hour} e {minute}"]
  regnal: "{ordinal}"
  abbreviations: {Sig.: signor, Dott.: dottor, ecc.: eccetera}
pt:
  to: a
  times: vezes
  number: número
  time: ["{hour} horas", "{hour} e {minute}"]
  regnal: "{ordinal}"
  abbreviations: {Sr.: senhor, Sra.: senhora, Dr.: doutor}
nl:
  to: tot
  times: keer
  number: nummer
  time: ["{hour} uur", "{hour} uur {minute}"]
  regnal: de {ordinal}
  abbreviations: {dhr.: de heer, mevr.: mevrouw, bijv.: bijvoorbeeld, enz.: enzovoort}
