package model

import (
	"omptel/internal/journal"
	"omptel/internal/source"
)

const (
	// maxIndexed bounds the table of site numbers, which a damaged journal may make huge.
	maxIndexed   = 1 << 20
	maxStacks    = 1 << 14
	variableBits = 10 // of the hash that indexes Catalog.variables
)

// Catalog turns one journal's site numbers into keys, variables' names and
// stacks, and makes each of those once. One goroutine may use it.
type Catalog struct {
	resolve    func(number uint32) *source.Site
	byNumber   []*siteKeys
	byIdentity map[source.Frame]*siteKeys
	keyCount   int
	stackCount uint64
	variables  [1 << variableBits]namedAddress // the latest with each hash
	namer      source.Namer
	stacks     map[stackRecord]*Stack
	kernels    map[uint32]*kernelNames // by the site's number

	mpi             map[mpiPlace]*MPICaller
	mpiCallers      int
	firstMPICallers []*MPICaller // by the key's index

	wrappers    *Wrappers // nil without any
	charged     map[call]*siteKeys
	mappings    map[Mapping]*Mapping // by a copy without its Index
	lastMapping []*Mapping           // by the key's index; it spares a look-up
}

type call struct {
	site  uint32
	stack *Stack
}

type namedAddress struct {
	number uint32
	host   uint64
	name   string
}

type stackRecord struct {
	text string
	cut  bool
}

type siteKeys struct {
	site   *source.Site
	index  int
	byKind [kindCount]*Key
}

// NewCatalog returns a catalog over a function that is safe for concurrent use.
func NewCatalog(resolve func(number uint32) *source.Site) *Catalog {
	return &Catalog{
		resolve: resolve, byIdentity: map[source.Frame]*siteKeys{}, stacks: map[stackRecord]*Stack{},
		mappings: map[Mapping]*Mapping{}, kernels: map[uint32]*kernelNames{}, mpi: map[mpiPlace]*MPICaller{},
	}
}

// Site returns the site that stands for a number's line.
func (c *Catalog) Site(number uint32) *source.Site { return c.keysAt(number).site }

// SiteIndex is equal for the numbers of one line, whatever the wrappers.
func (c *Catalog) SiteIndex(number uint32) int { return c.keysAt(number).index }

// Unwrap makes keys name the callers of wrappers.
func (c *Catalog) Unwrap(wrappers *Wrappers) {
	c.wrappers = wrappers
	c.charged = map[call]*siteKeys{}
}

// Key returns the key of a kind of construct at a site, which was reached by a stack.
func (c *Catalog) Key(number uint32, kind Kind, stack *Stack) *Key {
	at := c.keysAt(number)
	if c.wrappers != nil {
		at = c.chargedKeys(call{number, stack})
	}
	return c.keyAt(at, kind)
}

// OwnKey returns what a key of a site would be without wrappers.
func (c *Catalog) OwnKey(number uint32, charged *Key) *Key {
	if c.wrappers == nil {
		return charged
	}
	return c.keyAt(c.keysAt(number), charged.Kind)
}

func (c *Catalog) keyAt(at *siteKeys, kind Kind) *Key {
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
	at := c.keysOf(c.resolve(number))
	if number < maxIndexed {
		*Entry(&c.byNumber, int(number)) = at
	}
	return at
}

func (c *Catalog) keysOf(site *source.Site) *siteKeys {
	at := c.byIdentity[site.Identity()]
	if at == nil {
		at = &siteKeys{site: site, index: len(c.byIdentity)}
		c.byIdentity[site.Identity()] = at
	}
	return at
}

func (c *Catalog) chargedKeys(by call) *siteKeys {
	at := c.charged[by]
	if at == nil {
		if len(c.charged) >= maxStacks {
			clear(c.charged)
		}
		at = c.keysOf(c.wrappers.caller(c.resolve(by.site), by.stack))
		c.charged[by] = at
	}
	return at
}

// Mapping returns the mapping of a variable, or of "", that a key's site allocates.
func (c *Catalog) Mapping(key *Key, variable string) *Mapping {
	last := Entry(&c.lastMapping, key.Index)
	variable = WholeVariable(variable)
	if *last != nil && (*last).Variable == variable {
		return *last
	}
	wanted := Mapping{Site: key.Site, Variable: variable}
	if c.mappings[wanted] == nil {
		c.mappings[wanted] = &Mapping{key.Site, wanted.Variable, len(c.mappings)}
	}
	*last = c.mappings[wanted]
	return *last
}

// Variable returns the name of the mapped variable at a host address, or "".
func (c *Catalog) Variable(number uint32, host uint64) string {
	if number == 0 {
		return ""
	}
	const goldenRatio = 0x9e3779b97f4a7c15 // multiplying by it spreads nearby addresses over the high bits
	recent := &c.variables[(host+uint64(number))*goldenRatio>>(64-variableBits)]
	if recent.number != number || recent.host != host {
		*recent = namedAddress{number, host, c.namer.VariableAt(c.resolve(number), host)}
	}
	return recent.name
}

// GlobalEnd returns where the global variable ends that holds a host address, or 0.
func (c *Catalog) GlobalEnd(piece uint32, host uint64) uint64 {
	return c.resolve(piece).GlobalEnd(host)
}

// Stack returns the stack that a Stack record's text holds.
func (c *Catalog) Stack(text []byte, cut bool) *Stack {
	stack := c.stacks[stackRecord{string(text), cut}]
	if stack == nil {
		if len(c.stacks) >= maxStacks {
			clear(c.stacks)
		}
		stack = newStack(journal.StackSites(text), cut, c.resolve)
		c.stackCount++
		stack.number = c.stackCount
		c.stacks[stackRecord{string(text), cut}] = stack
	}
	return stack
}
