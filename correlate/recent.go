package correlate

// recent is a map that keeps at least the recentLimit entries that were used
// last, and at most twice as many. Unlike a linked LRU list, it costs no memory
// beyond that of two maps.
type recent[V any] struct{ newer, older map[uint64]V }

const recentLimit = 1 << 16

func (r *recent[V]) get(key uint64) (V, bool) {
	v, ok := r.newer[key]
	if !ok {
		if v, ok = r.older[key]; ok {
			delete(r.older, key)
			r.newer[key] = v
		}
	}
	return v, ok
}

// put returns the entries that it dropped.
func (r *recent[V]) put(key uint64, v V) (dropped map[uint64]V) {
	if r.newer == nil || len(r.newer) >= recentLimit {
		dropped = r.older
		r.newer, r.older = map[uint64]V{}, r.newer
	}
	r.newer[key] = v
	return dropped
}

func (r *recent[V]) remove(key uint64) {
	delete(r.newer, key)
	delete(r.older, key)
}
