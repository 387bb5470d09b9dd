package correlate

// recent is a map that keeps at least the recentLimit entries that were used
// last, and at most twice as many. Unlike a linked LRU list, it costs no memory
// beyond that of two maps.
type recent[V any] struct{ newer, older idMap[V] }

const recentLimit = 1 << 16

func (r *recent[V]) get(key uint64) (V, bool) {
	v, ok := r.newer.get(key)
	if !ok && r.older.count > 0 {
		if v, ok = r.older.get(key); ok {
			r.older.remove(key)
			r.newer.put(key, v)
		}
	}
	return v, ok
}

// put returns the entries that it dropped.
func (r *recent[V]) put(key uint64, v V) (dropped idMap[V]) {
	if r.newer.count >= recentLimit {
		dropped, r.older, r.newer = r.older, r.newer, idMap[V]{}
	}
	r.newer.put(key, v)
	return dropped
}

func (r *recent[V]) remove(key uint64) {
	r.newer.remove(key)
	r.older.remove(key)
}
