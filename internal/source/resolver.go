package source

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"omptel/internal/journal"
)

// DWARFUse says when large debug information is read. Small is always read.
type DWARFUse int

const (
	// DWARFAlways is for the command.
	DWARFAlways DWARFUse = iota
	// DWARFIfNeeded reads it only when nothing else names the file. Its answers
	// are final, because live export sends them.
	DWARFIfNeeded
	// DWARFLater leaves it to the command, and marks the site as Partial.
	DWARFLater
)

// address is what the recorder wrote down for a site's number.
type address struct {
	module, offset uint64
	role           journal.Role
	name           string // for RoleName: ;variable;file;line;column;;
	start, bytes   uint64 // for RoleData: where the piece lies in the process
}

// numberedCode is a stretch of code whose bytes have every second site number, from first on.
type numberedCode struct {
	first uint32
	address
}

// Resolver turns one journal's site numbers into sites. It reads the journal's
// module and site records itself, as it needs them. It is safe for concurrent use.
type Resolver struct {
	dwarfUse   DWARFUse
	modules    *Modules
	executable string
	started    int64 // in Unix nanoseconds

	mu         sync.Mutex
	records    *journal.Reader
	moduleIDs  map[uint64]moduleID // by the module's number
	addresses  map[uint32]address
	code       []numberedCode
	fresh      []uint32 // the numbers of the sites that ResolveNew has not seen
	stored     *sitesFile
	answered   map[uint32]*Site
	warnings   []string
	ignored    error // why the stored sites are not used
	incomplete bool  // a site's module could not be read
}

// NewResolver returns a resolver that begins with the sites stored beside a journal.
func NewResolver(file *journal.File, modules *Modules, dwarfUse DWARFUse) *Resolver {
	r := &Resolver{
		dwarfUse:   dwarfUse,
		modules:    modules,
		executable: file.Facts.Text("executable"),
		records:    file.FollowProcess(),
		moduleIDs:  map[uint64]moduleID{},
		addresses:  map[uint32]address{},
		answered:   map[uint32]*Site{},
	}
	r.started, _ = file.Facts.Number("start")
	var err error
	r.stored, err = loadSites(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.ignored = fmt.Errorf("%s: %w", r.stored.path, err)
		r.warnings = append(r.warnings, "ignoring "+r.ignored.Error())
	}
	for _, site := range r.stored.Sites {
		site.useFiles(&modules.files)
	}
	return r
}

func (r *Resolver) readNewRecords() {
	r.records.ReadAll()
	for record := r.records.Next(); record != nil; record = r.records.Next() {
		switch record.Type {
		case journal.Module:
			module := record.Module()
			buildID, path, _ := strings.Cut(string(record.Text), "\x00")
			r.moduleIDs[module.Number()] = moduleID{
				path:     path,
				buildID:  buildID,
				size:     module.Size(),
				modified: module.Modified(),
				image:    module.Image(),
			}
		case journal.Site:
			site := record.Site()
			at := address{
				module: site.Module(),
				offset: site.Offset(),
				role:   site.Role(),
				name:   string(record.Text),
				start:  site.Address(),
				bytes:  site.Bytes(),
			}
			if at.role == journal.RoleCode {
				r.code = append(r.code, numberedCode{site.Number(), at})
				continue
			}
			r.addresses[site.Number()] = at
			r.fresh = append(r.fresh, site.Number())
		}
	}
}

// ResolveNew resolves the sites that the journal has gained since the last
// call, and reports whether there were any.
func (r *Resolver) ResolveNew() bool {
	r.mu.Lock()
	r.readNewRecords()
	numbers := r.fresh
	r.fresh = nil
	r.mu.Unlock()
	for _, number := range numbers {
		r.Site(number)
	}
	return len(numbers) > 0
}

// Site resolves a site's number. The answer never changes, and is never nil.
func (r *Resolver) Site(number uint32) *Site {
	r.mu.Lock()
	defer r.mu.Unlock()
	if site := r.answered[number]; site != nil {
		return site
	}
	site := r.stored.Sites[number]
	if number != 0 && (site == nil || site.Partial && r.dwarfUse == DWARFAlways) {
		site = r.resolve(number, site)
	}
	if site == nil {
		return &Site{}
	}
	if site.Built == 0 && site.File != "" {
		site = r.dated(number, *site)
	}
	r.answered[number] = site
	return site
}

// addressOf finds any number that an event has, since the recorder commits a site's record before it uses the number.
func (r *Resolver) addressOf(number uint32) (at address, known bool) {
	at, known = r.knownAddress(number)
	if !known {
		r.readNewRecords()
		at, known = r.knownAddress(number)
	}
	return at, known
}

func (r *Resolver) knownAddress(number uint32) (at address, known bool) {
	for _, code := range r.code {
		if into := uint64(number-code.first) / 2; number >= code.first && into < code.bytes {
			return address{module: code.module, offset: code.offset + into, role: code.role}, true
		}
	}
	at, known = r.addresses[number]
	return at, known
}

// dated gives a site its module's time, which older versions of omptel did not store.
func (r *Resolver) dated(number uint32, site Site) *Site {
	if at, known := r.addressOf(number); known {
		site.Built = r.moduleIDs[at.module].modified
	}
	return &site
}

// resolve reads a site from its module, and stores it. If the module cannot be read any more, it returns the
// site that was stored, or else one with only the address. It returns nil for a number that nothing knows.
func (r *Resolver) resolve(number uint32, stored *Site) *Site {
	at, known := r.addressOf(number)
	if !known {
		return stored
	}
	module := r.moduleIDs[at.module]
	site, err := r.describe(number, module, at)
	switch {
	case err == nil:
		r.stored.add(number, site)
	case stored != nil:
		return stored
	default:
		r.incomplete = true
		warning := fmt.Sprintf("no source lines for %s: %v", module.path, err)
		if !slices.Contains(r.warnings, warning) {
			r.warnings = append(r.warnings, warning)
		}
	}
	return site
}

func (r *Resolver) describe(number uint32, module moduleID, at address) (site *Site, err error) {
	site = &Site{Offset: at.offset, Files: &r.modules.files}
	if at.role == journal.RoleName {
		site.Variable = cmp.Or(r.modules.ifxsMember(module, at.name), variableNames(at.name))
	} else if module.path != "" {
		site.Module = filepath.Base(module.path)
		if !journal.SiteInRuntime(number) && filepath.IsAbs(module.path) {
			err = r.modules.describe(site, module, at, r.dwarfUse)
			site.Built = module.modified
			site.Start = at.start
		}
	}
	site.clean()
	return site, err
}

// Warnings says why sites stayed unknown.
func (r *Resolver) Warnings() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.warnings)
}

// CheckStored fails if the stored sites could not be used, and the program's files cannot make up for them.
func (r *Resolver) CheckStored() error {
	r.ResolveNew()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ignored != nil && r.incomplete {
		return fmt.Errorf("%w, and the program is no longer as it ran, "+
			"so its source lines are not known; run it again", r.ignored)
	}
	return nil
}

// Store writes what has been resolved beside the journal, if anything is new. It also reads the
// records so far, since a stack's sites are resolved on first use, which may be after the journal is closed.
func (r *Resolver) Store() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.readNewRecords()
	if r.ignored != nil && r.incomplete { // the damaged file stays, so that the next reader is told too
		return nil
	}
	return r.stored.save()
}
