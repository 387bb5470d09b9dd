package mistakes

import (
	"fmt"
	"strings"
	"testing"

	"omptel/internal/journal"
	"omptel/internal/pipeline/pipelinetest"
)

// Each line of a.c has one kind of construct, and is the site with twice its number.
const header = `
	fact "check=on"
	source 2 a.c:1 main
	source 4 a.c:2 main
	source 6 a.c:3 main
	source 8 a.c:4 main
	variable 10 u
	0 device begin device=0 "generic-64bit"
`

// The fields of a construct's record, and of a step that has found a number changed in the array u.
const (
	enter, kernel, update, leave = "kind=2 site=2", "kind=1 site=4", "kind=4 site=6", "kind=3 site=8"
	changed                      = " changed=8 first=0xa008 last=0xa00f"
)

// program is a journal that grows by one construct at a time.
type program struct {
	strings.Builder
	time int
}

func (p *program) record(format string, fields ...any) *program {
	p.time += 10
	_, _ = fmt.Fprintf(p, "%d "+format+"\n", append([]any{p.time}, fields...)...)
	return p
}

// then adds a construct that maps u, with the steps that --check took in it.
func (p *program) then(construct string, steps ...string) *program {
	id := p.time + 1
	p.record("target begin id=%d task=%d %s", id, journal.InitialTask, construct)
	p.record("item host=0xa000 bytes=800 map_type=0x10003 variable=10")
	for _, step := range steps {
		p.record("content check=%s mapping=0xa000 host=0xa000 bytes=800 variable=10 map_type=0x10003", step)
	}
	return p.record("target end id=%d %s", id, strings.Fields(construct)[0])
}

// mapped begins with u on the device.
func mapped() *program { return new(program).then(enter, "mapped", "to_device", "entered") }

func (p *program) exit() *program { return p.record("state state=1").record("state state=3") }

func detect(t *testing.T, p *program) (*Detector, []*Finding) {
	var d Detector
	return &d, d.Finish(pipelinetest.Read(t, header+p.String(), d.Add))
}

func TestRules(t *testing.T) {
	const resultStays = "exited readable=1" + changed
	for name, c := range map[string]struct {
		*program
		want string
	}{
		"unchanged":           {mapped().then(kernel, "given").then(leave, "from_device", "arrived", "unmapped").exit(), ""},
		"stale":               {mapped().then(kernel, "given"+changed).exit(), "stale_device_data a.c:2: 1 × 8 B"},
		"stale twice":         {mapped().then(kernel, "given"+changed).then(kernel, "given"+changed).exit(), "stale_device_data a.c:2: 2 × 16 B"},
		"stale, and a kill":   {mapped().then(kernel, "given"+changed), "stale_device_data a.c:2: 1 × 8 B"},
		"two pointers to it":  {mapped().then(kernel, "given"+changed, "given"+changed).exit(), "stale_device_data a.c:2: 1 × 8 B"},
		"ignored to":          {mapped().then(enter, "entered"+changed).then(kernel, "given").exit(), "ignored_map a.c:1: 1 × 8 B"},
		"an update mends it":  {mapped().then(enter, "entered"+changed).then(update, "to_device"+changed).then(kernel, "given").exit(), ""},
		"ignored from":        {mapped().then(kernel, "given").then(leave, resultStays).exit(), "ignored_map a.c:4: 1 × 8 B"},
		"a fetch mends it":    {mapped().then(kernel, "given").then(leave, resultStays).then(update, "from_device").exit(), ""},
		"a kill may hide one": {mapped().then(kernel, "given").then(leave, resultStays), ""},
		"and so may a pause":  {mapped().then(leave, resultStays).record("control command=2").record("control command=1").exit(), ""},
		"lost":                {mapped().then(update, "from_device"+changed, "arrived"+changed).exit(), "lost_host_write a.c:3: 1 × 8 B"},
		"the same came back":  {mapped().then(update, "from_device"+changed, "arrived").exit(), ""},
	} {
		_, found := detect(t, c.program)
		var got []string
		for _, f := range found {
			got = append(got, fmt.Sprintf("%s %s: %d × %d B", f.Kind, f.Site.Where(), f.Count, f.Bytes))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACaseHasWhatItsRemedyNeeds(t *testing.T) {
	_, found := detect(t, mapped().then(update, "to_device").then(kernel, "given").then(kernel, "given"+changed).exit())
	if len(found) != 1 || len(found[0].Cases) != 1 {
		t.Fatalf("%+v", found)
	}
	c := found[0].Cases[0]
	// The first kernel may have written the rest of the array, so only the host's part may be copied.
	if c.Form != Stale || c.Name != "u" || c.MappedAt.Line != 1 || c.LastCopyAt.Line != 3 || c.First != 8 || c.Last != 15 || !c.IsPart {
		t.Errorf("%+v", c)
	}
}

func TestWhatCouldNotBeCheckedIsKnown(t *testing.T) {
	withoutShim := new(program).record("target begin id=1 " + kernel).record("target end id=1 kind=1")
	for want, p := range map[string]*program{
		"1 false false": mapped(), "1 true false": mapped().then(kernel, "refused"), "0 true true": withoutShim,
	} {
		d, _ := detect(t, p.exit())
		if got := fmt.Sprint(d.Mappings, d.LeftOut(), d.CheckedNothing()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
