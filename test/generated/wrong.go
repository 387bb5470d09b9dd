package generated

import (
	"math/rand/v2"
	"slices"
)

// wrong spoils right scenarios, each in one place, until the model finds the kind of mistake that is wanted.
func wrong(random *rand.Rand, name string, kind Kind) Scenario {
	const triesPerScenario = 30
	for {
		original := right(random, name)
		for range triesPerScenario {
			s := spoil(random, original)
			mistake := run(s).Mistake
			if mistake == nil || mistake.Kind != kind {
				continue
			}
			s = finish(cut(s, mistake))
			if verdict, err := Judge(s); err == nil && verdict.Mistake != nil && *verdict.Mistake == *mistake {
				return s
			}
		}
	}
}

// spoil drops or changes one thing. The result may still be right, or be of no use.
func spoil(random *rand.Rand, s Scenario) Scenario {
	s.Steps = slices.Clone(s.Steps)
	at := random.IntN(len(s.Steps))
	step := &s.Steps[at]
	step.Maps, step.Accesses = slices.Clone(step.Maps), slices.Clone(step.Accesses)
	isTask := slices.Contains([]Op{Kernel, Enter, Exit, Update}, step.Op)
	switch change := random.IntN(8); {
	case step.Op == Host:
		if step.Accesses[0].Value == 0 || change < 4 {
			step.Accesses[0].Via, step.Device = MappedPointer, random.IntN(maxDevices)
		}
		if buffer := pick(random, s.Arrays...); buffer.Storage == Buffer && buffer.Len >= step.Accesses[0].Hi {
			step.Accesses[0].Array, step.Accesses[0].Via = buffer, Loop
		}
	case step.Op == Taskwait || step.Op == Memcpy || step.Op == BufferCopy || isTask && change < 2:
		s.Steps = slices.Delete(s.Steps, at, at+1)
	case isTask && change == 2 && step.Depend:
		step.Depend = false
	case isTask && change == 2:
		step.Nowait = true
	case isTask && change == 3:
		step.Device = random.IntN(maxDevices)
	case isTask && len(step.Maps) > 0:
		spoilClause(random, step)
	case step.Op == BeginData:
		spoilClause(random, step)
		s.Steps[endOf(s.Steps, at)].Maps = step.Maps
	}
	return s
}

// mapTypes are those that each directive allows.
var mapTypes = map[Op][]MapType{
	Kernel:    {To, From, ToFrom, Alloc},
	BeginData: {To, From, ToFrom, Alloc},
	Enter:     {To, Alloc},
	Exit:      {From, Release, Delete},
	Update:    {To, From},
}

func spoilClause(random *rand.Rand, step *Step) {
	n := random.IntN(len(step.Maps))
	clause := &step.Maps[n]
	switch change := random.IntN(7); {
	case change == 0 && (len(step.Maps) > 1 || step.Op == Kernel):
		step.Maps = slices.Delete(step.Maps, n, n+1)
	case change == 1 && clause.Hi-clause.Lo > 1:
		clause.Hi--
	case change == 2 && clause.Hi-clause.Lo > 1:
		clause.Lo++
	case change == 3 && (clause.Hi < clause.Array.Len || step.Op == Enter):
		clause.Hi++
	case change == 4 && step.Op != Update:
		clause.Always = !clause.Always
	default:
		clause.Type = pick(random, mapTypes[step.Op]...)
	}
}

// endOf finds the step that ends a block.
func endOf(steps []Step, begin int) int {
	for i, depth := begin, 0; ; i++ {
		switch steps[i].Op {
		case BeginData, BeginGroup:
			depth++
		case EndData, EndGroup:
			depth--
		}
		if depth == 0 {
			return i
		}
	}
}

// cut removes all that follows a mistake, even in the same loop, so that there is no second one.
func cut(s Scenario, mistake *Mistake) Scenario {
	s.Steps = slices.Clone(s.Steps[:mistake.At.Step+1])
	last := &s.Steps[mistake.At.Step]
	last.Twice = false
	last.Accesses = slices.Clone(last.Accesses[:mistake.At.Access+1])
	if mistake.At.Access >= 0 {
		last.Accesses[mistake.At.Access].Hi = mistake.Hi
	}
	return s
}
