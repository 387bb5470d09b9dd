// Finds the sections and symbols of a device's image.
#include "common.h"

#include <string.h>

const void *image_at(const Elf64_Ehdr *image, size_t offset) { return (const char *)image + offset; }

const Elf64_Shdr *image_section(const Elf64_Ehdr *image, size_t index) {
  return (const Elf64_Shdr *)image_at(image, image->e_shoff) + index;
}

const Elf64_Sym *image_symbol(const Elf64_Ehdr *image, const char *name) {
  for (size_t i = 0; i < image->e_shnum; i++) {
    const Elf64_Shdr *table = image_section(image, i);
    if (table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) continue;
    const Elf64_Sym *symbols = image_at(image, table->sh_offset);
    const char *names = image_at(image, image_section(image, table->sh_link)->sh_offset);
    for (size_t n = 0; n < table->sh_size / sizeof *symbols; n++)
      if (!strcmp(names + symbols[n].st_name, name)) return &symbols[n];
  }
  return NULL;
}
