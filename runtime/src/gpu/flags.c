// Only a dynamically linked program uses the GPU. So whichever compiler built the file that reads the
// flags, a relocation names the function of libm by which it does.
#include "flags.h"
#include "../system/host.h"

#include <link.h>
#include <string.h>

static bool reads_flags(const char *name) {
  static const char *const readers[] = {"fetestexcept", "fegetexceptflag", "fegetenv", "feholdexcept"};
  for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
    if (strcmp(name, readers[i]) == 0) return true;
  return false;
}

static ElfW(Xword) entry(const ElfW(Dyn) *dynamic, ElfW(Sxword) tag) {
  for (; dynamic->d_tag != DT_NULL; dynamic++)
    if (dynamic->d_tag == tag) return dynamic->d_un.d_val;
  return 0;
}

// Some loaders add the object's base to the addresses in its dynamic section, and some do not.
static const void *table(const ElfW(Dyn) *dynamic, ElfW(Sxword) tag, ElfW(Addr) base) {
  ElfW(Addr) address = entry(dynamic, tag);
  return (const void *)(address < base ? address + base : address);
}

static bool imports_reader(const ElfW(Dyn) *dynamic, ElfW(Addr) base, ElfW(Sxword) start, ElfW(Sxword) size) {
  const ElfW(Rela) *relocations = table(dynamic, start, base);
  const ElfW(Sym) *symbols = table(dynamic, DT_SYMTAB, base);
  const char *names = table(dynamic, DT_STRTAB, base);
  for (size_t i = 0, count = entry(dynamic, size) / sizeof *relocations; i < count; i++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
    if (symbol != symbols && symbol->st_shndx == SHN_UNDEF && reads_flags(names + symbol->st_name)) return true;
  }
  return false;
}

static int object_reads_flags(struct dl_phdr_info *object, size_t size, void *unused) {
  (void)size, (void)unused;
  for (int i = 0; i < object->dlpi_phnum; i++) {
    if (object->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
    ElfW(Addr) base = object->dlpi_addr;
    const ElfW(Dyn) *dynamic = (const void *)(base + object->dlpi_phdr[i].p_vaddr);
    return imports_reader(dynamic, base, DT_JMPREL, DT_PLTRELSZ) || imports_reader(dynamic, base, DT_RELA, DT_RELASZ);
  }
  return 0;
}

bool weft_rt_finds_flag_reader(void) { return weft_rt_host_reads_flags() || dl_iterate_phdr(object_reads_flags, NULL); }
