package generated

import "testing"

func TestTheModelKeepsItsRules(t *testing.T) {
	a := &Array{Name: "a", Storage: Heap, Size: 4, Len: 4}
	first, last := Section{a, 0, 1}, Section{a, 3, 4}
	read, write := Access{Section: first}, Access{Section: first, Value: 1}
	directive := func(op Op, kind MapType) Step { return Step{Op: op, Maps: []Map{{Section: whole(a), Type: kind}}} }
	onHost := func(access Access) Step { return Step{Op: Host, Accesses: []Access{access}} }
	kernel := func(kind MapType, accesses ...Access) Step {
		step := directive(Kernel, kind)
		step.Accesses = accesses
		return step
	}
	twice, nowait := kernel(To, read, write), kernel(ToFrom, write)
	twice.Twice, nowait.Nowait = true, true
	enter := directive(Enter, To)
	for name, c := range map[string]struct {
		steps  []Step
		kind   Kind
		needed Needed
	}{
		"round trip":            {[]Step{kernel(ToFrom, read, write), onHost(read)}, "", Needed{4, 4}},
		"ideal copies stay":     {[]Step{kernel(To, read), kernel(To, read)}, "", Needed{4, 0}},
		"scratch":               {[]Step{kernel(Alloc, write, read)}, "", Needed{}},
		"dropped":               {[]Step{kernel(To, write), onHost(read)}, StaleHostData, Needed{}},
		"dropped, then mapped":  {[]Step{kernel(To, write), kernel(To, read)}, StaleHostData, Needed{}},
		"loop that restores":    {[]Step{twice}, "", Needed{8, 0}},
		"no update":             {[]Step{enter, onHost(write), kernel(To, read)}, StaleDeviceData, Needed{}},
		"unset":                 {[]Step{kernel(From), onHost(read)}, UnsetDeviceData, Needed{}},
		"copied over":           {[]Step{enter, onHost(write), directive(Exit, From), onHost(read)}, LostHostWrite, Needed{}},
		"restore":               {[]Step{enter, kernel(To, write), directive(Update, To), kernel(To, read), onHost(read)}, "", Needed{4, 0}},
		"host reads first":      {[]Step{enter, kernel(To, write), directive(Update, To), onHost(read)}, LostHostWrite, Needed{}},
		"carried a host change": {[]Step{enter, kernel(To, write), onHost(Access{Section: last, Value: 2}), directive(Update, To), kernel(To, read)}, LostHostWrite, Needed{}},
		"no clause":             {[]Step{{Op: Kernel, Accesses: []Access{read}}}, HostPointer, Needed{}},
		"freed":                 {[]Step{enter, directive(Free, "")}, FreedWhileMapped, Needed{}},
		"no wait":               {[]Step{nowait, onHost(read)}, MissingWait, Needed{}},
		"no wait, nothing new":  {[]Step{nowait, onHost(Access{Section: last})}, "", Needed{}},
	} {
		verdict, err := Judge(Scenario{Arrays: []*Array{a}, Steps: c.steps})
		var kind Kind
		if verdict.Mistake != nil {
			kind = verdict.Mistake.Kind
		}
		if err != nil || kind != c.kind || kind == "" && verdict.Needed[a] != c.needed {
			t.Errorf("%s: got %q, %+v, error %v; want %q, %+v", name, kind, verdict.Needed[a], err, c.kind, c.needed)
		}
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	program := func(seed uint64) string { return WriteC(Generate(seed, 2*len(Kinds))).Text }
	if first := program(1); first != program(1) || first == program(2) {
		t.Error("the program is not a function of its seed")
	}
}
