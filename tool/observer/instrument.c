// Adds the observer's calls to a block of the program's code, which Valgrind has translated into its own form.
#include "observer.h"

#include <pub_tool_machine.h>

#ifdef VGA_amd64
enum { RETURN_ADDRESS = sizeof(Addr) }; // what a call pushes
static const HChar trap[] = {0x0f, 0x0b}; // ud2
#else
enum { RETURN_ADDRESS = 0 };
static const HChar trap[] = {0, 0, 0, 0}; // udf
#endif

struct builder {
  const IRSB *in;
  IRSB *out;
  const VexGuestLayout *layout;
  enum code code;
  Addr instruction_end;
  Bool is_atomic;      // that instruction is
  IRExpr *for_program; // whether a library works for the program just now; NULL in the program's own code
};

static IRExpr *temporary(struct builder *b, IRType type, IRExpr *value) {
  IRTemp t = newIRTemp(b->out->tyenv, type);
  addStmtToIRSB(b->out, IRStmt_WrTmp(t, value));
  return IRExpr_RdTmp(t);
}

static IRExpr *word(UWord value) { return mkIRExpr_HWord(value); }

static IRExpr *load(struct builder *b, const void *variable) {
  return temporary(b, Ity_I64, IRExpr_Load(Iend_LE, Ity_I64, word((UWord)variable)));
}

static IRExpr *compute(struct builder *b, IROp op, IRExpr *x, IRExpr *y) {
  Bool compares = op == Iop_CmpEQ64 || op == Iop_CmpLE64U || op == Iop_And1;
  return temporary(b, compares ? Ity_I1 : Ity_I64, IRExpr_Binop(op, x, y));
}

// Code may be translated again, and then gets the instruction that it had.
static struct instruction *instruction_for(const struct builder *b, UInt size, Bool only_moves) {
  static WordFM *known;
  if (!known) known = VG_(newFM)(VG_(malloc), "omptel", VG_(free), NULL);
  UWord key = b->instruction_end << 16 | size << 4 | b->code << 1 | only_moves, found;
  if (VG_(lookupFM)(known, NULL, &found, key)) return (struct instruction *)found;
  struct instruction *i = VG_(perm_malloc)(sizeof *i, sizeof(void *));
  *i = (struct instruction){b->instruction_end, (UShort)size, (UChar)b->code, b->is_atomic, only_moves, 0, 0, NULL};
  VG_(addToFM)(known, key, (UWord)i);
  return i;
}

static void add_call(struct builder *b, void *function, struct instruction *i, IRExpr *argument, IRExpr *guard) {
  IRExpr **arguments = mkIRExprVec_2(word((UWord)i), argument);
  IRDirty *call = unsafeIRDirty_0_N(0, "observer", VG_(fnptr_to_fnentry)(function), arguments);
  if (guard) call->guard = guard;
  addStmtToIRSB(b->out, IRStmt_Dirty(call));
}

static void add_access(struct builder *b, void *function, IRExpr *address, Int size, IRExpr *guard, Bool only_moves) {
  if (b->for_program) guard = guard ? compute(b, Iop_And1, guard, b->for_program) : b->for_program;
  struct instruction *i = instruction_for(b, (UInt)MIN(size, PAGE - 1), only_moves || b->code > CODE_IMAGE);
  void *follow = function == on_load ? follow_load : follow_store;
  if (follows && b->code != CODE_IMAGE) add_call(b, follow, i, address, guard);
  add_call(b, function, i, address, guard);
}

static void set_mode(struct builder *b) {
  IRExpr *now = NULL;
  if (b->code == CODE_RUNTIME) now = word(FOR_RUNTIME);
  if (b->code == CODE_IMAGE) now = word(FOR_DEVICE);
  if (b->code == CODE_PROGRAM) now = compute(b, Iop_And64, load(b, &mode), word(~(UWord)FOR_RUNTIME));
  if (b->code == CODE_MPI) now = word(FOR_MPI);
  if (now) addStmtToIRSB(b->out, IRStmt_Store(Iend_LE, word((UWord)&mode), now));
  if (b->code == CODE_SYSTEM)
    b->for_program = compute(b, Iop_CmpEQ64, compute(b, Iop_And64, load(b, &mode), word(FOR_RUNTIME)), word(0));
}

static Addr end_of_mark(const IRStmt *s) { return s->Ist.IMark.addr + s->Ist.IMark.len; }

// Takes the statements of the instruction that begins at a mark. Returns whether it is a push or a call, which
// stores below all variables.
static Bool begin_instruction(struct builder *b, Int mark) {
  Bool moves_stack = False;
  b->instruction_end = end_of_mark(b->in->stmts[mark]);
  b->is_atomic = False;
  for (Int i = mark + 1; i < b->in->stmts_used && b->in->stmts[i]->tag != Ist_IMark; i++) {
    const IRStmt *s = b->in->stmts[i];
    moves_stack |= s->tag == Ist_Put && s->Ist.Put.offset == b->layout->offset_SP;
    b->is_atomic |= s->tag == Ist_CAS;
  }
  return moves_stack;
}

// Notes that the instructions from a mark up to the next jump have run. Returns where they end.
static Addr add_coverage(struct builder *b, Int mark) {
  Addr start = b->in->stmts[mark]->Ist.IMark.addr, end = start;
  for (Int i = mark; i < b->in->stmts_used && b->in->stmts[i]->tag != Ist_Exit; i++)
    if (b->in->stmts[i]->tag == Ist_IMark) end = MAX(end, end_of_mark(b->in->stmts[i]));
  IRExpr *now = compute(b, Iop_Add64, load(b, &constructs), word(1));
  addStmtToIRSB(b->out, IRStmt_Store(Iend_LE, word((UWord)follow_code((struct range){start, end - start})), now));
  return end;
}

static Int size_of(const struct builder *b, const IRExpr *data) {
  return sizeofIRType(typeOfIRExpr(b->in->tyenv, data));
}

// Valgrind carries out some instructions, such as those of long double, by a function of its own.
static Bool is_helper_that(const IRStmt *s, IREffect effect) {
  return s->tag == Ist_Dirty && (s->Ist.Dirty.details->mFx == effect || s->Ist.Dirty.details->mFx == Ifx_Modify);
}

// An optimizer may load a whole vector for the sake of one member, or of every second element.
static void add_vector_load(struct builder *b, Int index) {
  IRExpr *start = b->in->stmts[index]->Ist.WrTmp.data->Iex.Load.addr;
  for (ULong used = bytes_used(b->in, index); used;) {
    Int offset = __builtin_ctzll(used), size = __builtin_ctzll(~(used >> offset));
    IRExpr *address = offset ? compute(b, Iop_Add64, start, word((UWord)offset)) : start;
    add_access(b, on_load, address, size, NULL, is_stored(b->in, index));
    used &= ~0ull << (offset + size);
  }
}

// The C library's string functions load whole vectors or words, of which they use the part before the string's end.
// Those loads are left out, and the preloaded library tells what the functions truly read.
static void add_loads(struct builder *b, Int index, Bool searches) {
  enum { VECTOR = 16 };
  const IRStmt *s = b->in->stmts[index];
  if (s->tag == Ist_WrTmp && s->Ist.WrTmp.data->tag == Iex_Load) {
    Int size = size_of(b, s->Ist.WrTmp.data);
    if (searches && size >= (Int)sizeof(UWord)) return;
    if (size < VECTOR)
      add_access(b, on_load, s->Ist.WrTmp.data->Iex.Load.addr, size, NULL, is_stored(b->in, index));
    else
      add_vector_load(b, index);
  } else if (s->tag == Ist_LoadG) {
    const IRLoadG *l = s->Ist.LoadG.details;
    IRType widened, loaded;
    typeOfIRLoadGOp(l->cvt, &widened, &loaded);
    add_access(b, on_load, l->addr, sizeofIRType(loaded), l->guard, False);
  } else if (is_helper_that(s, Ifx_Read)) {
    const IRDirty *d = s->Ist.Dirty.details;
    add_access(b, on_load, d->mAddr, d->mSize, d->guard, False);
  } else if (s->tag == Ist_CAS) {
    const IRCAS *c = s->Ist.CAS.details;
    add_access(b, on_load, c->addr, size_of(b, c->dataLo) * (c->dataHi ? 2 : 1), NULL, False);
  }
}

static void add_stores(struct builder *b, const IRStmt *s) {
  if (s->tag == Ist_Store) {
    add_access(b, on_store, s->Ist.Store.addr, size_of(b, s->Ist.Store.data), NULL, False);
  } else if (s->tag == Ist_StoreG) {
    const IRStoreG *g = s->Ist.StoreG.details;
    add_access(b, on_store, g->addr, size_of(b, g->data), g->guard, False);
  } else if (is_helper_that(s, Ifx_Write)) {
    const IRDirty *d = s->Ist.Dirty.details;
    add_access(b, on_store, d->mAddr, d->mSize, d->guard, False);
  } else if (s->tag == Ist_CAS) {
    const IRCAS *c = s->Ist.CAS.details;
    add_access(b, on_store, c->addr, size_of(b, c->dataLo) * (c->dataHi ? 2 : 1), NULL, False);
  }
}

// Valgrind cannot decode a trap either, which the program means.
static Bool ends_undecoded(const IRSB *in) {
  return in->jumpkind == Ijk_NoDecode && in->next->tag == Iex_Const &&
         VG_(memcmp)((const void *)in->next->Iex.Const.con->Ico.U64, trap, sizeof trap);
}

static void add_ending(struct builder *b) {
  IRJumpKind jump = b->in->jumpkind;
  if (ends_undecoded(b->in)) {
    b->instruction_end = b->in->next->Iex.Const.con->Ico.U64 + 1;
    add_call(b, on_unknown_instruction, instruction_for(b, 0, False), word(0), NULL);
  }
  if (jump != Ijk_Ret && (jump != Ijk_Call || b->code > CODE_IMAGE)) return;
  IRExpr *sp = temporary(b, Ity_I64, IRExpr_Get(b->layout->offset_SP, Ity_I64));
  if (jump == Ijk_Call)
    add_call(b, on_call, instruction_for(b, 0, False), compute(b, Iop_Add64, sp, word(RETURN_ADDRESS)), NULL);
  else
    add_call(b, on_return, instruction_for(b, 0, False), sp, compute(b, Iop_CmpLE64U, load(b, &next_return), sp));
}

IRSB *instrument(VgCallbackClosure *closure UNUSED, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *host UNUSED, IRType guest_word UNUSED,
                 IRType host_word UNUSED) {
  struct builder b = {in, deepCopyIRSBExceptStmts(in), layout, code_at(extents->base[0]), 0, False, NULL};
  Bool is_seen = b.code < CODE_RUNTIME, searches = b.code == CODE_SYSTEM && searches_bytes(in), pushes = False;
  Addr covered = 0;
  for (Int i = 0; i < in->stmts_used; i++) {
    IRStmt *s = in->stmts[i];
    if (s->tag == Ist_IMark) {
      if (!b.instruction_end) set_mode(&b);
      pushes = begin_instruction(&b, i);
      if (follows && b.code == CODE_PROGRAM && b.instruction_end > covered) covered = add_coverage(&b, i);
    } else if (is_seen && b.instruction_end) {
      add_loads(&b, i, searches);
      if (!pushes) add_stores(&b, s);
    }
    addStmtToIRSB(b.out, s);
  }
  add_ending(&b);
  return b.out;
}
