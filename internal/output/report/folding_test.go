package report

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"omptel/internal/analysis"
	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/pipeline/pipelinetest"
	"omptel/internal/text"
)

var foldingSeeds = flag.Int("seeds", 12, "how many random programs to fold")

// loopy writes the journal of a random program of nested loops. Times are random too, and often 0.
type loopy struct {
	*rand.Rand
	out        strings.Builder
	now, id    int
	thread     int
	items      bool
	references map[[2]int]int // by device and array
}

func (p *loopy) record(format string, args ...any) {
	p.now += p.IntN(3) * p.IntN(1+p.IntN(400))
	fmt.Fprintf(&p.out, "%d thread=%d %s\n", p.now, p.thread, fmt.Sprintf(format, args...))
}

func (p *loopy) operation(region, site, optype, device, array int) {
	host, onDevice, bytes := 0x10000*(array+1), 0x900000+0x10000*array, 8<<(4*array)
	fields := map[int]string{
		1: fmt.Sprintf("src=%d src_device=-1 dest_device=%d bytes=%d", host, device, bytes),
		2: fmt.Sprintf("src=%d src_device=-1 dest=%d dest_device=%d bytes=%d", host, onDevice, device, bytes),
		3: fmt.Sprintf("src=%d src_device=%d dest=%d dest_device=-1 bytes=%d", onDevice, device, host, bytes),
		4: fmt.Sprintf("src=%d src_device=%d dest_device=-1", onDevice, device),
	}[optype]
	p.id++
	p.record("data_op begin id=%d optype=%d region=%d site=%d variable=%d %s", p.id, optype, region, site, 100+2*array, fields)
	p.record("data_op end id=%d optype=%d dest=%d", p.id, optype, onDevice)
}

// construct returns a pragma or a routine, which does what the mappings of the moment call for.
func (p *loopy) construct(kind, device int, arrays []int) func() {
	site, to, from, teams := 2+2*p.IntN(6), p.IntN(3) > 0, p.IntN(2) > 0, p.IntN(2)
	stack := p.IntN(3)
	return func() {
		region := 0
		if kind > 0 {
			p.id++
			region = p.id
			p.record("target begin id=%d kind=%d site=%d device=%d task=1 stack=%d", region, kind, site, device, stack)
		}
		for _, a := range arrays {
			if p.items && kind > 0 {
				p.record("item host=%d bytes=%d map_type=0x10023 variable=%d", 0x10000*(a+1), 8<<(4*a), 100+2*a)
			}
		}
		for _, a := range arrays {
			key := [2]int{device, a}
			if kind == 1 || kind == 2 {
				if p.references[key]++; p.references[key] > 1 {
					continue
				}
				p.operation(region, site, 1, device, a)
			}
			if kind != 3 && to {
				p.operation(region, site, 2, device, a)
			} else if kind == 0 || kind == 4 {
				p.operation(region, site, 3, device, a)
			}
		}
		if kind == 1 {
			p.id++
			p.record("submit begin id=%d region=%d teams=%d", p.id, region, teams)
			p.record("submit end id=%d", p.id)
		}
		for _, a := range arrays {
			if key := [2]int{device, a}; (kind == 1 || kind == 3) && p.references[key] > 0 {
				if p.references[key]--; p.references[key] > 0 {
					continue
				}
				if from {
					p.operation(region, site, 3, device, a)
				}
				p.operation(region, site, 4, device, a)
			}
		}
		if kind > 0 {
			p.record("target end id=%d kind=%d", region, kind)
		}
	}
}

// inRange opens a range, and returns what closes it.
func (p *loopy) inRange(name string) func() {
	p.id++
	id, thread := journal.RangeBit|p.id, p.thread
	p.record("range begin id=%d step=push %q", id, name)
	p.record("range step=enter within=%d", id)
	return func() {
		p.thread = thread
		p.record("range end id=%d step=push", id)
		p.record("range step=enter")
	}
}

// block returns some statements.
func (p *loopy) block(depth int) func() {
	var statements []func()
	for range 1 + p.IntN(3) {
		device, arrays := p.IntN(4)/2*p.IntN(3), p.Perm(3)[:1+p.IntN(2)]
		switch choice := p.IntN(8); {
		case depth == 0 || choice == 0 && depth == 1:
			turns, body, thread := 2+p.IntN([]int{300, 8}[depth]), p.block(depth+1), 1+p.IntN(2)
			statements = append(statements, func() {
				if depth == 0 {
					defer p.inRange(fmt.Sprint("phase", turns%2))()
				}
				for range turns {
					if body(); depth == 0 && p.IntN(300) == 0 {
						p.thread = thread
					}
				}
			})
		case choice == 1 && depth < 3:
			statements = append(statements, p.construct(2, device, arrays), p.block(max(depth+1, 2)), p.construct(3, device, arrays))
		case choice == 2 && p.IntN(4) == 0: // a block may outlive its turn
			statements = append(statements, p.construct(3, device, arrays), p.construct(2, device, arrays))
		default:
			statements = append(statements, p.construct([]int{1, 1, 1, 4, 0}[p.IntN(5)], device, arrays))
		}
	}
	return func() {
		for _, statement := range statements {
			statement()
		}
	}
}

func loopyJournal(seed uint64) string {
	p := &loopy{Rand: rand.New(rand.NewPCG(seed, 0)), thread: 1, items: seed%2 == 0, references: map[[2]int]int{}}
	for i := range 6 {
		fmt.Fprintf(&p.out, "source %d a.c:%d f%d\nvariable %d array%d\n", 2+2*i, 10*(i+1), i, 100+2*i, i)
	}
	p.out.WriteString("0 device begin device=0 \"generic-64bit\"\n0 device begin device=1 \"generic-64bit\"\n0 device begin device=2 \"CUDA\"\n")
	for p.thread = 2; p.thread > 0; p.thread-- {
		p.record("stack number=1 %q", "\x02\x00\x00\x00\x04\x00\x00\x00")
		p.record("stack number=2 %q", "\x02\x00\x00\x00\x06\x00\x00\x00")
	}
	p.thread = 1
	p.block(0)()
	if seed%5 == 0 { // killed in the middle of a turn
		all := p.out.String()
		return all[:strings.LastIndexByte(all[:len(all)*9/10], '\n')]
	}
	return p.out.String() + fmt.Sprintf("%[1]d state state=1\n%[1]d state state=3\n", p.now+1)
}

func TestFoldingLoopsChangesNothing(t *testing.T) {
	var folded, all uint64
	for seed := range uint64(*foldingSeeds) {
		j := pipelinetest.Open(t, loopyJournal(seed))
		var outputs [2]strings.Builder
		for i := range outputs {
			a := analysis.New(model.Filter{Ranges: [][]string{nil, nil, {"phase0"}}[seed%3]})
			if j.FoldLoops = i == 1; seed%4 == 3 {
				j.Wrappers = &model.Wrappers{Patterns: []string{"a.c:10"}}
			}
			result, err := j.Read(t.Context(), func(s *model.Span) {
				if a.Add(s); j.FoldLoops {
					all, folded = all+s.Count(), folded+s.Count()-1
				}
			})
			if err != nil {
				t.Fatal(err)
			}
			r := New()
			r.Add(a, result)
			r.Finish()
			if err := text.WriteJSON(&outputs[i], r); err != nil {
				t.Fatal(err)
			}
			for _, row := range a.Totals.Rows {
				fmt.Fprintln(&outputs[i], row.Key.Index, row.First, row.Last, row.SlowestID)
			}
			for _, b := range result.Blocks {
				fmt.Fprintln(&outputs[i], b.ID, b.Start, b.Took)
			}
			fmt.Fprintln(&outputs[i], a.Warnings())
		}
		if plain, fast := outputs[0].String(), outputs[1].String(); plain != fast {
			t.Fatalf("seed %d: -span by span +folded:\n%s", seed, cmp.Diff(plain, fast))
		}
	}
	if t.Logf("%d of %d spans were folded", folded, all); folded < all/3 {
		t.Errorf("only %d of %d spans were folded", folded, all)
	}
}
