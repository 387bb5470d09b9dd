package correlate

// slab allocates small values several at a time, which is much cheaper. One that
// is kept keeps the others of its batch, so no value in a slab may lead to an
// older one of its kind: the chain would never be collected.
type slab[T any] struct {
	batch []T
	used  int
}

const slabValues = 32

func (s *slab[T]) new() *T { return &s.make(1)[0] }

// make returns n zero values, with no room to append.
func (s *slab[T]) make(n int) []T {
	if s.used+n > len(s.batch) {
		s.batch = make([]T, max(n, slabValues))
		s.used = 0
	}
	s.used += n
	return s.batch[s.used-n : s.used : s.used]
}

// spares are values that have had their use, and that nothing points to any more.
type spares[T any] []*T

// take returns a value as it was left, or a new one.
func (s *spares[T]) take() *T {
	last := len(*s) - 1
	if last < 0 {
		return new(T)
	}
	value := (*s)[last]
	*s = (*s)[:last]
	return value
}

func (s *spares[T]) put(value *T) {
	const most = 1 << 15 // as many spans as a device's buffer of records may release at once
	if len(*s) < most {
		*s = append(*s, value)
	}
}
