package correlate

import "slices"

// blockIndex holds the live blocks, sorted by device and address. The list is cut
// into pages, so that a change moves few entries even if there are a million.
type blockIndex struct {
	pages [][]indexEntry // only a sole page may be empty
	count int
}

const pageEntries = 128

type indexEntry struct {
	at    side
	block *block
}

func (a side) after(b side) bool {
	return a.device > b.device || a.device == b.device && a.address > b.address
}

// search finds the last entry that is not after a place. If there is none, i is -1.
func (x *blockIndex) search(at side) (page, i int) {
	if len(x.pages) == 0 {
		return 0, -1
	}
	for end := len(x.pages); end-page > 1; {
		if middle := (page + end) / 2; x.pages[middle][0].at.after(at) {
			end = middle
		} else {
			page = middle
		}
	}
	entries := x.pages[page]
	i = -1
	for end := len(entries); end-i > 1; {
		if middle := (i + end) / 2; entries[middle].at.after(at) {
			end = middle
		} else {
			i = middle
		}
	}
	return page, i
}

// get returns the block that begins at a place, or nil.
func (x *blockIndex) get(at side) *block {
	if page, i := x.search(at); i >= 0 && x.pages[page][i].at == at {
		return x.pages[page][i].block
	}
	return nil
}

// holder returns the block in which a place lies, or nil.
func (x *blockIndex) holder(at side) *block {
	if page, i := x.search(at); i >= 0 {
		if e := &x.pages[page][i]; e.at.device == at.device && at.address-e.at.address < e.block.Bytes {
			return e.block
		}
	}
	return nil
}

// put returns any block that began at the same place, and is replaced.
func (x *blockIndex) put(at side, b *block) (replaced *block) {
	if x.pages == nil {
		x.pages = [][]indexEntry{nil}
	}
	page, i := x.search(at)
	entries := x.pages[page]
	if i >= 0 && entries[i].at == at {
		replaced = entries[i].block
		entries[i].block = b
		return replaced
	}
	x.count++
	entries = append(entries, indexEntry{})
	copy(entries[i+2:], entries[i+1:])
	entries[i+1] = indexEntry{at, b}
	x.pages[page] = entries
	if len(entries) >= pageEntries {
		half := len(entries) / 2
		x.pages[page] = slices.Clone(entries[:half])
		x.pages = slices.Insert(x.pages, page+1, slices.Clone(entries[half:]))
	}
	return nil
}

// take removes the block that begins at a place, and returns it or nil.
func (x *blockIndex) take(at side) *block {
	page, i := x.search(at)
	if i < 0 || x.pages[page][i].at != at {
		return nil
	}
	b := x.pages[page][i].block
	x.count--
	x.pages[page] = slices.Delete(x.pages[page], i, i+1)
	if len(x.pages[page]) == 0 && len(x.pages) > 1 {
		x.pages = slices.Delete(x.pages, page, page+1)
	}
	return b
}
