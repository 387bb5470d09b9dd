// What a block of code does with the values that it loads.
#include "observer.h"

static Bool is_temporary(const IRExpr *e, IRTemp t) { return e && e->tag == Iex_RdTmp && e->Iex.RdTmp.tmp == t; }

static Bool is_among(IRExpr *const *arguments, IRTemp t) {
  while (*arguments && !is_temporary(*arguments, t)) arguments++;
  return *arguments != NULL;
}

// In Valgrind's flat form, each operand is a temporary or a constant.
static Bool is_operand(const IRExpr *e, IRTemp t) {
  switch (e->tag) {
  case Iex_RdTmp: return is_temporary(e, t);
  case Iex_Unop: return is_temporary(e->Iex.Unop.arg, t);
  case Iex_Binop: return is_temporary(e->Iex.Binop.arg1, t) || is_temporary(e->Iex.Binop.arg2, t);
  case Iex_Load: return is_temporary(e->Iex.Load.addr, t);
  case Iex_ITE: return is_temporary(e->Iex.ITE.iftrue, t) || is_temporary(e->Iex.ITE.iffalse, t);
  case Iex_CCall: return is_among(e->Iex.CCall.args, t);
  case Iex_Triop: {
    const IRTriop *o = e->Iex.Triop.details;
    return is_among((IRExpr *[]){o->arg1, o->arg2, o->arg3, NULL}, t);
  }
  case Iex_Qop: {
    const IRQop *o = e->Iex.Qop.details;
    return is_among((IRExpr *[]){o->arg1, o->arg2, o->arg3, o->arg4, NULL}, t);
  }
  default: return False;
  }
}

// The operations that take a part of their operands.
static const struct part {
  IROp op;
  UInt offset, size;
} parts[] = {
    {Iop_V256toV128_0, 0, 16},    {Iop_V256toV128_1, 16, 16},   {Iop_V128to64, 0, 8},
    {Iop_V128HIto64, 8, 8},       {Iop_V128to32, 0, 4},         {Iop_64to32, 0, 4},
    {Iop_64HIto32, 4, 4},         {Iop_InterleaveLO64x2, 0, 8}, {Iop_InterleaveHI64x2, 8, 8},
    {Iop_InterleaveLO32x4, 0, 8}, {Iop_InterleaveHI32x4, 8, 8},
};

static ULong all_of(UInt bytes) { return (1ull << bytes) - 1; }

static ULong bytes_used_by(const IRSB *block, Int index, IRTemp t) {
  const IRStmt *s = block->stmts[index];
  switch (s->tag) {
  case Ist_WrTmp: break;
  case Ist_Put: return is_temporary(s->Ist.Put.data, t) ? ~0ull : 0;
  case Ist_Store: return is_temporary(s->Ist.Store.data, t) || is_temporary(s->Ist.Store.addr, t) ? ~0ull : 0;
  case Ist_IMark: case Ist_NoOp: case Ist_AbiHint: case Ist_Exit: return 0;
  default: return ~0ull;
  }
  const IRExpr *e = s->Ist.WrTmp.data;
  if (!is_operand(e, t)) return 0;
  for (const struct part *p = parts; p < parts + COUNT(parts); p++) {
    if (e->tag == Iex_Unop && e->Iex.Unop.op == p->op) return (bytes_used(block, index) & all_of(p->size)) << p->offset;
    if (e->tag == Iex_Binop && e->Iex.Binop.op == p->op) return all_of(p->size) << p->offset;
  }
  return ~0ull;
}

ULong bytes_used(const IRSB *block, Int index) {
  IRTemp t = block->stmts[index]->Ist.WrTmp.tmp;
  ULong used = is_temporary(block->next, t) ? ~0ull : 0;
  for (Int i = index + 1; i < block->stmts_used && ~used; i++) used |= bytes_used_by(block, i, t);
  return used & all_of((UInt)sizeofIRType(typeOfIRTemp(block->tyenv, t)));
}

Bool is_stored(const IRSB *block, Int index) {
  for (Int i = index + 1; i < block->stmts_used; i++) {
    const IRStmt *s = block->stmts[i];
    if (s->tag == Ist_Store && is_temporary(s->Ist.Store.data, block->stmts[index]->Ist.WrTmp.tmp)) return True;
  }
  return False;
}

// A word is searched for a zero byte by arithmetic with such a constant, as arm64's strlen does.
static Bool repeats_a_byte(const IRExpr *e) {
  if (e->tag != Iex_Const || e->Iex.Const.con->tag != Ico_U64) return False;
  ULong value = e->Iex.Const.con->Ico.U64;
  return value == 0x0101010101010101 || value == 0x7f7f7f7f7f7f7f7f;
}

Bool searches_bytes(const IRSB *block) {
  static const IROp searches[] = {Iop_CmpEQ8x16, Iop_CmpEQ8x32, Iop_CmpEQ32x4,
                                  Iop_CmpEQ32x8, Iop_Min8Ux16,  Iop_Min8Ux32};
  for (Int i = 0; i < block->stmts_used; i++) {
    const IRStmt *s = block->stmts[i];
    if (s->tag == Ist_Dirty && VG_(strstr)(s->Ist.Dirty.details->cee->name, "PCMPxSTRx")) return True;
    if (s->tag != Ist_WrTmp || s->Ist.WrTmp.data->tag != Iex_Binop) continue;
    if (repeats_a_byte(s->Ist.WrTmp.data->Iex.Binop.arg2)) return True;
    for (SizeT k = 0; k < COUNT(searches); k++)
      if (s->Ist.WrTmp.data->Iex.Binop.op == searches[k]) return True;
  }
  return False;
}
