/* Takes the Go runtime's initializer away from the loader. tool/go_runtime.c calls it. */
SECTIONS {
  .go_initializers : ALIGN(8) {
    HIDDEN(go_initializers = .);
    KEEP(*/go.o(.init_array))
  }
} INSERT AFTER .data;
