name: kept
version: 1.10
source: [{path: src}]
options:
  LOUD: {default: true, on: {env: {WORD: loud}}}
spirv:
  shaders: [{sources: a.comp}]
stage:
  script: mkdir -p "$DESTDIR$PREFIX/share"; echo $WORD > "$DESTDIR$PREFIX/share/word"
tests:
  - {name: s, list: echo good; echo bad, script: test $1 = good}
