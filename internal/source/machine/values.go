package machine

import "slices"

// value is a constant, or a pointer that the loader sets. The zero value is one that is not known.
type value struct {
	number uint64
	symbol string // to which the loader binds it
}

// equals goes by the symbols of imports, whose numbers are all 0.
func (v value) equals(other value) bool {
	return v.number == other.number && (v.number != 0 || v.symbol == other.symbol)
}

// question asks what is in a place just before an instruction runs.
type question struct {
	at    int
	place operand
}

// valueBefore follows a place back from an instruction along every path, through copies, spills and additions, and
// returns its value if all paths agree. They disagree where the compiler has merged the calls of two pragmas.
// mayLoad allows a load from an address that is itself found in this way, as arm64 loads from the GOT.
func (f *function) valueBefore(start int, place operand, mayLoad bool) (agreed value) {
	const mostQuestions = 1 << 18
	added := map[question]int64{{start, place}: 0} // to the answer of each
	for work := []question{{start, place}}; len(work) > 0; {
		q := work[len(work)-1]
		work = work[:len(work)-1]
		if q.at == 0 || len(added) > mostQuestions { // at the function's entry, the value is the caller's
			return value{}
		}
		for _, i := range slices.Clone(f.predecessors(q.at)) {
			origin := f.code.architecture.origin(&f.instructions[i], q.place)
			plus := added[q] + origin.plus
			origin.plus = 0
			if origin.kind == inRegister || origin.kind == inSlot {
				next := question{i, origin}
				earlier, asked := added[next]
				if asked && earlier != plus { // as in a loop that counts
					return value{}
				} else if !asked {
					added[next] = plus
					work = append(work, next)
				}
				continue
			}
			found, known := f.valueOf(i, origin, mayLoad)
			found.number += uint64(plus)
			if !known || agreed != (value{}) && !agreed.equals(found) {
				return value{}
			}
			agreed = found
		}
	}
	return agreed
}

// valueOf is for an origin that is in neither a register nor a slot. A global counts as the constant that the loader
// leaves there, since that is how position-independent code takes an address.
func (f *function) valueOf(i int, origin operand, mayLoad bool) (v value, known bool) {
	address := uint64(origin.value)
	switch {
	case origin.kind == constant:
		return value{number: address}, true
	case origin.kind == pointedTo && mayLoad:
		base := f.valueBefore(i, operand{kind: inRegister, register: origin.register}, false)
		if base.number == 0 {
			return value{}, false
		}
		address += base.number
	case origin.kind != inGlobal:
		return value{}, false
	}
	v.number, v.symbol = f.code.image.Pointer(address)
	return v, true
}
