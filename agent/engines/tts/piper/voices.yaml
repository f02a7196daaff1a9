# The voices that are used without being named. The first of a language is its default.
# Each one's recordings allow commercial use, and its card names no base that forbids it. That rules
# out most of Piper's voices, which were tuned from lessac or ryan.
en_US-kristin-medium: {sex: female, licence: public domain}
en_US-ljspeech-medium: {sex: female, licence: public domain}
en_US-john-medium: {sex: male, licence: public domain}
en_US-norman-medium: {sex: male, licence: public domain}
en_US-bryce-medium: {sex: male, licence: public domain}
ca_ES-upc_ona-x_low: {sex: female, licence: CC BY-SA 3.0 ES}
cs_CZ-kasandra-medium: {sex: female, licence: CC BY 4.0}
de_DE-ramona-low: {sex: female, licence: "M-AILABS, a BSD-style licence"}
el_GR-rapunzelina-medium: {sex: female, licence: CC0}
es_ES-carlfm-x_low: {sex: male, licence: public domain}
es_MX-claude-high: {licence: Apache-2.0}
fr_FR-mls-medium: {licence: CC BY 4.0}
is_IS-salka-medium: {sex: female, licence: CC BY 4.0}
it_IT-serena-medium: {sex: female, licence: CC BY 4.0}
kk_KZ-raya-x_low: {sex: female, licence: CC BY 4.0}
lv_LV-aivars-medium: {sex: male, licence: CC0}
ne_NP-google-x_low: {licence: CC BY-SA 4.0}
nl_NL-alex-medium: {licence: CC0}
nl_BE-rdh-medium: {sex: male, licence: CC0}
no_NO-nvcc-medium: {licence: CC0}
sl_SI-artur-medium: {sex: male, licence: CC BY 4.0}
sv_SE-nst-medium: {sex: male, licence: CC0}
te_IN-padmavathi-medium: {sex: female, licence: CC BY 4.0}
uk_UA-lada-x_low: {sex: female, licence: Apache-2.0}
