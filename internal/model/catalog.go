package model

import (
	"omptel/internal/journal"
	"omptel/internal/source"
)

const (
	// maxIndexed bounds the table of site numbers, which a damaged journal may make huge.
	maxIndexed = 1 << 20
	maxStacks  = 1 << 14
)

// Catalog turns one journal's site numbers into keys, variables' names and
// stacks, and makes each of those once. One goroutine may use it.
type Catalog struct {
	resolve    func(number uint32) *source.Site
	byNumber   []*siteKeys
	byIdentity map[source.Frame]*siteKeys
	keyCount   int
	variables  map[uint32]string
	stacks     map[string]*Stack
}

type siteKeys struct {
	site   *source.Site
	index  int
	byKind [kindCount]*Key
}

// NewCatalog returns a catalog over a function that is safe for concurrent use.
func NewCatalog(resolve func(number uint32) *source.Site) *Catalog {
	return &Catalog{
		resolve: resolve, byIdentity: map[source.Frame]*siteKeys{}, variables: map[uint32]string{}, stacks: map[string]*Stack{},
	}
}

// Site returns the site that stands for a number's line.
func (c *Catalog) Site(number uint32) *source.Site { return c.keysAt(number).site }

// Key returns the key of a kind of construct at a site.
func (c *Catalog) Key(number uint32, kind Kind) *Key {
	at := c.keysAt(number)
	if at.byKind[kind] == nil {
		at.byKind[kind] = &Key{Site: at.site, Kind: kind, Index: c.keyCount, SiteIndex: at.index}
		c.keyCount++
	}
	return at.byKind[kind]
}

func (c *Catalog) keysAt(number uint32) *siteKeys {
	if int(number) < len(c.byNumber) && c.byNumber[number] != nil {
		return c.byNumber[number]
	}
	site := c.resolve(number)
	at := c.byIdentity[site.Identity()]
	if at == nil {
		at = &siteKeys{site: site, index: len(c.byIdentity)}
		c.byIdentity[site.Identity()] = at
	}
	if number < maxIndexed {
		*Entry(&c.byNumber, int(number)) = at
	}
	return at
}

// Variable returns the name of a mapped variable, or "".
func (c *Catalog) Variable(number uint32) string {
	if number == 0 {
		return ""
	}
	name, known := c.variables[number]
	if !known {
		if name = c.resolve(number).Variable; number < maxIndexed {
			c.variables[number] = name
		}
	}
	return name
}

// Stack returns the stack that a Stack record's text holds.
func (c *Catalog) Stack(text []byte) *Stack {
	stack := c.stacks[string(text)]
	if stack == nil {
		if len(c.stacks) >= maxStacks {
			clear(c.stacks)
		}
		stack = newStack(journal.StackSites(text), c.resolve)
		c.stacks[string(text)] = stack
	}
	return stack
}
