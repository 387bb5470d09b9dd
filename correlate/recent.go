package correlate

import "omptel/internal/model/idmap"

// recent is a map that keeps at least the recentLimit entries that were used
// last, and at most twice as many. Unlike a linked LRU list, it costs no memory
// beyond that of two maps.
type recent[V any] struct{ newer, older idmap.Map[V] }

const recentLimit = 1 << 16

func (r *recent[V]) get(key uint64) (V, bool) {
	v, ok := r.newer.Get(key)
	if ok || r.older.Len() == 0 {
		return v, ok
	}
	v, ok = r.older.Get(key)
	if ok {
		r.older.Remove(key)
		r.newer.Put(key, v)
	}
	return v, ok
}

// put returns the entries that it dropped.
func (r *recent[V]) put(key uint64, v V) (dropped idmap.Map[V]) {
	if r.newer.Len() >= recentLimit {
		dropped = r.older
		r.older = r.newer
		r.newer = idmap.Map[V]{}
	}
	r.newer.Put(key, v)
	return dropped
}

func (r *recent[V]) remove(key uint64) {
	r.newer.Remove(key)
	r.older.Remove(key)
}
