package machine

// Previous returns the last call of a library's function before this call, if that is the same one on every path.
func (c Call) Previous(imported string) (previous Call) {
	f := c.function
	if f == nil {
		return Call{}
	}
	seen := map[int]bool{}
	for work := []int{c.index}; len(work) > 0; {
		at := work[len(work)-1]
		work = work[:len(work)-1]
		if at == 0 { // the function's entry
			return Call{}
		}
		for _, i := range f.predecessors(at) {
			isWanted := f.instructions[i].flow == calls && f.call(i).Import == imported
			switch {
			case seen[i]:
			case isWanted && previous.function != nil:
				return Call{}
			case isWanted:
				previous = f.call(i)
			default:
				work = append(work, i)
			}
			seen[i] = true
		}
	}
	return previous
}
