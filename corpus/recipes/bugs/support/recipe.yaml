name: support
version: 1
comment: C headers for the test programs of the corpus

source: [{path: src}]

stage:
  script: install -D -m 644 -t "$DESTDIR$PREFIX/include/corpus" *.h
