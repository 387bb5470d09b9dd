# For rattler-build; docs/install.md says how to use it.
context:
  git: ${{ env.get("CONDA_OMPTEL_GIT", default="") }}
  archive: ${{ env.get("CONDA_OMPTEL_ARCHIVE", default="") }}

package:
  name: omptel
  version: 0.3.0

source:
  - if: archive
    then:
      url: ${{ archive }}
      sha256: ${{ env.get("CONDA_OMPTEL_SHA256") }}
  - if: git and not archive
    then:
      git: ${{ git }}
      rev: ${{ env.get("CONDA_OMPTEL_REV", default="HEAD") }}
  - if: not git and not archive
    then:
      path: ../..

build:
  skip: not linux
  script:
    env:
      GOTOOLCHAIN: local
    content:
      - if: observer == "with"
        then: export VALGRIND="$PREFIX"
        else: export VALGRIND=none
      # conda's flags are for ordinary libraries, and its compiler would write its own folder into these.
      - $CC -dumpspecs | sed -n '/^\*link_command:/,/^$/p' > specs
      - env -u CGO_CFLAGS -u CGO_CPPFLAGS -u CGO_LDFLAGS -u GOFLAGS make install LDFLAGS="-specs=$PWD/specs"
      - ln -s ../libxxhash.so.0 "$PREFIX/lib/omptel/"
  dynamic_linking:
    binary_relocation: false

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ stdlib("c") }}
    - go-nocgo >=1.26 # the Makefile turns cgo on, with the compiler above
    - make
  host:
    - xxhash
    - if: observer == "with"
      then: valgrind
  run:
    - xxhash
    - if: observer == "with"
      then: diffutils
  ignore_run_exports:
    by_name: [valgrind, libgcc]

tests:
  - script:
      - omptel --version
      - if: observer == "with"
        then: test -x "$PREFIX/lib/omptel/observer/observer"

about:
  summary: Traces OpenMP target offloading, and finds and fixes wasteful or wrong mappings
  license: ${{ "Apache-2.0 AND GPL-3.0-or-later" if observer == "with" else "Apache-2.0" }}
  license_file: LICENSE
