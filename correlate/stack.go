package correlate

import "omptel/internal/model"

// maxStacks is how many numbers the recorder gives a thread's stacks.
const maxStacks = 1 << 14

// stacks are a thread's, by their numbers. The first release had no numbers,
// and recorded a stack before each region or task: that one is at 0.
type stacks []*model.Stack

func (s *stacks) define(number uint32, stack *model.Stack) {
	if number <= maxStacks {
		*model.Entry((*[]*model.Stack)(s), int(number)) = stack
	}
}

func (s stacks) find(number uint32) (stack *model.Stack) {
	if int(number) < len(s) {
		stack = s[number]
	}
	switch {
	case number == 0 && stack != nil:
		s[0] = nil
	case number != 0 && stack == nil:
		return model.LostStack
	}
	return stack
}
