package machine

import (
	"encoding/binary"
	"slices"
)

// arm64 is AArch64 with its standard calling convention. Its instructions all have four bytes, with their fields in
// fixed places, so they are read by masks. That also covers extensions, such as SVE, that no decoder in Go knows.
// An instruction's opcode is its whole word.
type arm64 struct{}

const arm64Size = 4

// Registers that have a role.
const (
	arm64Veneer       = 16 // x16, through which the linker's stubs jump
	arm64Base         = 19 // the first that a callee saves; it finds the slots of an aligned frame
	arm64FramePointer = 29
	arm64SP           = 31 // which most instructions take for zero
)

// word is an instruction.
type word uint32

func (w word) is(mask, pattern word) bool { return w&mask == pattern }

func (w word) field(lowest, width int) int64 { return int64(w>>lowest) & (1<<width - 1) }

func (w word) signedField(lowest, width int) int64 {
	return w.field(lowest, width) << (64 - width) >> (64 - width)
}

func (w word) register(lowest int) operand { return arm64Register(uint16(w.field(lowest, 5))) }

// The usual places of the register that is written, and of the first and the second that are read.
func (w word) rd() operand { return w.register(0) }
func (w word) rn() operand { return w.register(5) }
func (w word) rm() operand { return w.register(16) }

func arm64Register(number uint16) operand { return operand{kind: inRegister, register: number} }

func (a arm64) decode(code []byte, address uint64) []instruction {
	list := make([]instruction, len(code)/arm64Size)
	for i := range list {
		w := word(binary.LittleEndian.Uint32(code[i*arm64Size:]))
		in := &list[i]
		*in = instruction{address: address + uint64(i*arm64Size), size: arm64Size, opcode: uint32(w)}
		in.flow, in.to = w.flow(in.address)
		if in.flow == jumps && in.to.kind == inRegister && a.isSum(list[:i], in.to) {
			in.flow = switches
		}
	}
	return list
}

func (w word) flow(address uint64) (flow, operand) {
	target := func(lowest, width int) operand {
		return operand{kind: constant, value: int64(address) + arm64Size*w.signedField(lowest, width)}
	}
	switch {
	case w.is(0xfc000000, 0x94000000): // bl
		return calls, target(0, 26)
	case w.is(0xfc000000, 0x14000000): // b
		return jumps, target(0, 26)
	case w.is(0xff000000, 0x54000000), w.is(0x7e000000, 0x34000000): // b.cond; cbz and cbnz
		return branches, target(5, 19)
	case w.is(0x7e000000, 0x36000000): // tbz and tbnz
		return branches, target(5, 14)
	case w.is(0xfeff0000, 0xd63f0000): // blr, also with a signed pointer
		return calls, w.rn()
	case w.is(0xfeff0000, 0xd61f0000): // br
		return jumps, w.rn()
	case w.is(0xfeff0000, 0xd65f0000), w.is(0xffe0001f, 0xd4200000), w.is(0xffff0000, 0): // ret, brk and udf
		return stops, operand{}
	}
	return goesOn, operand{}
}

// isSum reports whether the instructions just before a jump have added two registers for it, as for a switch.
func (arm64) isSum(before []instruction, register operand) bool {
	const farthest = 8
	for _, in := range slices.Backward(before[max(0, len(before)-farthest):]) {
		w := word(in.opcode)
		if w.rd() == register && in.flow == goesOn {
			return w.is(0xff000000, 0x8b000000)
		}
	}
	return false
}

func (arm64) argument(position int) operand { return arm64Register(uint16(position)) }

func (arm64) origin(in *instruction, place operand) operand {
	w := word(in.opcode)
	switch {
	case in.flow == calls && place.kind == inRegister && place.register < arm64Base:
		return operand{}
	case in.flow != goesOn:
		return place
	case w.is(0x0a000000, 0x08000000):
		return w.transfer(in.address).origin(place)
	case !w.writesRegister() || w.rd() != arm64Register(place.register):
		return place
	case place.kind == inRegister:
		return w.result(in.address)
	case place.register == arm64SP && !w.mayWriteSP():
		return place
	}
	// The slot's base is set here, perhaps from another base.
	base := w.result(in.address)
	if base.kind != inRegister {
		return operand{}
	}
	return arm64Slot(base, base.plus+place.value)
}

// arm64Slot is the place at an offset from a register, if compilers find the stack's slots through that.
func arm64Slot(base operand, offset int64) operand {
	if base.register != arm64SP && base.register != arm64FramePointer && base.register != arm64Base {
		return operand{}
	}
	return operand{kind: inSlot, register: base.register, value: offset}
}

// writesRegister reports whether an instruction that neither jumps nor uses memory writes the general register rd.
func (w word) writesRegister() bool {
	switch {
	case w.is(0x1c000000, 0x10000000): // arithmetic with a constant
		return true
	case w.is(0x0e000000, 0x0a000000): // and with registers
		return !w.is(0x1fe00000, 0x1a400000) // ccmp and ccmn have flags in that place
	case w.is(0x5f20fc00, 0x1e200000): // fmov and the conversions, each in both directions
		return !slices.Contains([]int64{2, 3, 7}, w.field(16, 3))
	}
	return w.is(0xffe00000, 0xd5200000) || // mrs and sysl
		w.is(0x5f260000, 0x1e000000) || // to fixed point
		w.is(0xbfe0ec00, 0x0e002c00) || // umov and smov
		w.is(0xff20e000, 0x0420e000) || // SVE's cntb, incb and their kin
		w.is(0xff20f000, 0x04205000) || // addvl, addpl and rdvl
		w.is(0xff2ee000, 0x0520a000) || // lasta and lastb
		w.is(0xff38c000, 0x25208000) || // cntp
		w.is(0xff38f800, 0x25288800) //    incp and decp
}

// mayWriteSP is for an instruction whose rd is 31. The others, such as cmp, throw their result away.
func (w word) mayWriteSP() bool {
	return w.is(0x3f800000, 0x11000000) || // add and sub, of a constant
		w.is(0x3fe00000, 0x0b200000) || // and of an extended register
		w.is(0x7f800000, 0x12000000) || // and, which aligns
		w.is(0xff20f000, 0x04205000) //    addvl
}

// result says what an instruction writes to rd.
func (w word) result(address uint64) operand {
	const page = 4096
	switch {
	case w.is(0x1f000000, 0x10000000): // adr, and adrp, which counts pages
		distance := w.signedField(5, 19)<<2 | w.field(29, 2)
		if w.field(31, 1) == 1 {
			address, distance = address/page*page, distance*page
		}
		return operand{kind: constant, value: int64(address) + distance}
	case w.is(0xbf800000, 0x91000000): // add and sub
		sum := w.rn()
		sum.plus = w.field(10, 12) << (12 * w.field(22, 1)) * (1 - 2*w.field(30, 1))
		return sum
	case w.is(0x7fe0ffe0, 0x2a0003e0) && w.rm().register != arm64SP: // mov
		return w.rm()
	case w.is(0x7f800000, 0x52800000): // movz
		return operand{kind: constant, value: w.field(5, 16) << (16 * w.field(21, 2))}
	}
	return operand{}
}

// transfer is a load or a store.
type transfer struct {
	registers []operand // one after the other in memory; unknown for a vector's, and where the value is not plain
	size      int64     // of each
	loads     bool
	memory    operand   // of the first register, as pointedTo or inGlobal, by the base's value before the instruction
	step      int64     // which it then adds to the base
	spoils    []operand // the registers that get a value which is not followed
}

func (w word) transfer(address uint64) transfer {
	t := transfer{loads: w.field(22, 1) == 1, memory: operand{kind: pointedTo, register: w.rn().register}}
	isVector := w.field(26, 1) == 1
	var offset, mode int64 // mode is as single registers have it: 1 adds the offset to the base afterwards, 3 before
	switch {
	case w.is(0x38000000, 0x28000000): // ldp and stp
		t.registers, t.size = []operand{w.rd(), w.register(10)}, 4<<w.field(31, 1)
		if isVector {
			t.size = 4 << w.field(30, 2)
		}
		offset, mode = w.signedField(15, 7)*t.size, w.field(23, 2)
	case w.is(0x3b000000, 0x39000000), w.is(0x3b200000, 0x38000000): // ldr and str, with a constant offset
		t.registers, t.size = []operand{w.rd()}, 1<<w.field(30, 2)
		if isVector {
			t.size <<= 4 * w.field(23, 1)
		}
		t.loads = t.loads || !isVector && w.field(23, 1) == 1 // which extends the sign
		offset, mode = w.signedField(12, 9), w.field(10, 2)
		if w.field(24, 1) == 1 {
			offset, mode = w.field(10, 12)*t.size, 0
		}
	case w.is(0xff000000, 0x58000000): // ldr of a constant that lies among the code
		literal := operand{kind: inGlobal, value: int64(address) + arm64Size*w.signedField(5, 19)}
		return transfer{registers: []operand{w.rd()}, size: 8, loads: true, memory: literal}
	default:
		return transfer{spoils: w.spoiledByTransfer()}
	}
	if mode != 1 {
		t.memory.value = offset
	}
	if mode == 1 || mode == 3 {
		t.step = offset
	}
	if isVector {
		clear(t.registers)
	}
	return t
}

// spoiledByTransfer is for the forms with which compilers neither spill nor take an address.
func (w word) spoiledByTransfer() []operand {
	switch {
	case w.is(0xbe800000, 0x0c800000): // ld1, st1 and their kin, where they move the base
		return []operand{w.rn()}
	case w.field(26, 1) == 1, w.is(0x3fe00c00, 0x38200800): // of a vector; str with an index
		return nil
	case w.is(0x3f000000, 0x08000000): // exclusive ones and cas
		return []operand{w.rd(), w.rm(), w.register(10)}
	}
	return []operand{w.rd()}
}

func (t transfer) origin(place operand) operand {
	const pointerSize = 8
	base := arm64Register(t.memory.register)
	if place.kind == inRegister {
		i := slices.Index(t.registers, place)
		switch loaded := t.loads && i >= 0; {
		case loaded && t.size == pointerSize:
			return t.memoryAt(int64(i) * t.size)
		case loaded, slices.Contains(t.spoils, place), t.step != 0 && place == base:
			return operand{}
		}
		return place
	}
	if t.memory.kind != pointedTo || place.register != base.register {
		return place
	}
	place.value += t.step
	at := place.value - t.memory.value
	switch {
	case t.loads || at <= -pointerSize || at >= t.size*int64(len(t.registers)):
		return place
	case t.size != pointerSize || at%pointerSize != 0 || t.registers[at/pointerSize].register == arm64SP:
		return operand{}
	}
	return t.registers[at/pointerSize]
}

func (t transfer) memoryAt(offset int64) operand {
	memory := t.memory
	memory.value += offset
	if slot := arm64Slot(memory, memory.value); memory.kind == pointedTo && slot.kind == inSlot {
		return slot
	}
	return memory
}

// stubPointer also knows the stub that leads on to an address which is too far away for a call.
func (arm64) stubPointer(stub []instruction) operand {
	const landingPad = 0xd503245f // bti c
	if len(stub) > 0 && stub[0].opcode == landingPad {
		stub = stub[1:]
	}
	if len(stub) < 3 {
		return operand{}
	}
	first, second, veneer := word(stub[0].opcode), word(stub[1].opcode), arm64Register(arm64Veneer)
	if !first.is(0x9f000000, 0x90000000) || first.rd() != veneer || second.rn() != veneer { // adrp
		return operand{}
	}
	page := first.result(stub[0].address).value
	switch {
	case second.is(0xffc00000, 0xf9400000): // ldr
		return operand{kind: inGlobal, value: page + second.transfer(0).memory.value}
	case stub[2].flow == jumps && stub[2].to == veneer:
		return operand{kind: constant, value: page + second.result(0).plus}
	}
	return operand{}
}

// references looks for an adr of the address, or an adrp of its page.
func (arm64) references(code []byte, start, address uint64, _ bool) (places []uint64) {
	const page = 4096
	for at := int(-start % arm64Size); at+arm64Size <= len(code); at += arm64Size {
		w, place := word(binary.LittleEndian.Uint32(code[at:])), start+uint64(at)
		if !w.is(0x1f000000, 0x10000000) {
			continue
		}
		if taken := uint64(w.result(place).value); taken == address || taken == address/page*page {
			places = append(places, place)
		}
	}
	return places
}
