package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"omptel/internal/journal"
)

// sitesVersion is the format of the file beside the journal.
const sitesVersion = 1

// Effort says how much large debug information may cost.
type Effort int

// The efforts.
const (
	// Full always reads the debug information: for the command.
	Full Effort = iota
	// Frugal reads much of it only when nothing else names the file. Its answers
	// are final, because live export sends them.
	Frugal
	// Quick leaves much of it to the command.
	Quick
)

type address struct {
	module, offset uint64
	role           uint64
	name           string // for roleName: ;variable;file;line;column;;
}

// What a site's address is of. The first role is any call's return address.
const (
	rolePragma = 1 + iota
	roleGlobal
	roleName
)

type sitesFile struct {
	Version int              `json:"version"`
	Journal string           `json:"journal"` // the process's pid and start time
	Sites   map[uint32]*Site `json:"sites"`
}

// Locator knows one journal's sites. It is safe for concurrent use.
type Locator struct {
	path    string
	effort  Effort
	modules *Modules

	mu         sync.Mutex
	identities map[uint64]identity
	addresses  map[uint32]address
	stored     sitesFile
	settled    map[uint32]*Site
	changed    bool
	foreign    bool // the stored file is of a newer format, and not ours to replace
	warnings   []string
}

// New returns a locator that begins with the sites stored beside a journal.
func New(file *journal.File, modules *Modules, effort Effort) *Locator {
	l := &Locator{
		path: file.Path + ".sites", effort: effort, modules: modules,
		identities: map[uint64]identity{}, addresses: map[uint32]address{}, settled: map[uint32]*Site{},
		stored: sitesFile{sitesVersion, file.Facts.Text("pid") + "@" + file.Facts.Text("start"), map[uint32]*Site{}},
	}
	if err := l.load(); err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.warnings = append(l.warnings, fmt.Sprintf("ignoring %s: %v", l.path, err))
	}
	return l
}

func (l *Locator) load() error {
	data, err := os.ReadFile(l.path)
	if err != nil {
		return err
	}
	var file sitesFile
	switch err := json.Unmarshal(data, &file); {
	case err != nil:
		return fmt.Errorf("it is damaged: %w", err)
	case file.Version > sitesVersion:
		l.foreign = true
		return errors.New("a newer omptel wrote it")
	case file.Journal != l.stored.Journal && l.stored.Journal != "@":
		return errors.New("it belongs to another journal")
	}
	for number, site := range file.Sites {
		if site != nil {
			l.stored.Sites[number] = site
		}
	}
	return nil
}

// Add takes a Module or Site record. It may be given the same one again.
func (l *Locator) Add(e *journal.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.Type == journal.Module {
		id, path, _ := bytes.Cut(e.Text, []byte{0})
		l.identities[e.F[0]] = identity{path: string(path), buildID: string(id), size: int64(e.F[1]), modified: int64(e.F[2])}
	} else {
		l.addresses[uint32(e.F[0])] = address{module: e.F[1], offset: e.F[2], role: e.F[3], name: string(e.Text)}
	}
}

// Site resolves a site's number. The answer never changes, and is never nil.
func (l *Locator) Site(number uint32) *Site {
	l.mu.Lock()
	defer l.mu.Unlock()
	if site := l.settled[number]; site != nil {
		return site
	}
	site := l.stored.Sites[number]
	at, known := l.addresses[number]
	if known && (site == nil || site.Partial && l.effort == Full) {
		id := l.identities[at.module]
		if found, err := l.resolve(number, id, at); err == nil {
			site, l.stored.Sites[number], l.changed = found, found, true
		} else if site == nil {
			site = found
			l.warnOnce(fmt.Sprintf("no source lines for %s: %v", id.path, err))
		}
	}
	if site == nil {
		return &Site{}
	}
	l.settled[number] = site
	return site
}

func (l *Locator) resolve(number uint32, id identity, at address) (site *Site, err error) {
	site = &Site{Offset: at.offset}
	if at.role == roleName {
		if name, _, _ := strings.Cut(strings.TrimPrefix(at.name, ";"), ";"); name != "unknown" {
			site.Variable = name
		}
	} else if id.path != "" {
		site.Module = filepath.Base(id.path)
		if !journal.SiteInRuntime(number) && filepath.IsAbs(id.path) {
			err = l.modules.describe(site, id, at, l.effort)
		}
	}
	site.clean()
	return site, err
}

func (l *Locator) warnOnce(warning string) {
	if !slices.Contains(l.warnings, warning) {
		l.warnings = append(l.warnings, warning)
	}
}

// Warnings says why sites stayed unknown.
func (l *Locator) Warnings() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.warnings
}

// Store writes what has been resolved beside the journal, if anything is new.
func (l *Locator) Store() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.changed || l.foreign {
		return nil
	}
	data, err := json.Marshal(l.stored)
	if err != nil {
		return err
	}
	temporary := fmt.Sprintf("%s.%d.tmp", l.path, os.Getpid())
	if err = os.WriteFile(temporary, data, 0o666); err == nil {
		err = os.Rename(temporary, l.path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	l.changed = false
	return nil
}
