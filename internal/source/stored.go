package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"omptel/internal/journal"
)

// sitesVersion is the format of the file beside the journal. Format 1 has no checksum.
const sitesVersion = 2

// The file ends with a checksum of all that comes before it, as the object's last member.
const sumMember, sumFormat = `,"sum":"`, sumMember + `%08x"}`

// withSum adds the checksum to a JSON object.
func withSum(object []byte) []byte {
	body := object[:len(object)-1]
	return fmt.Appendf(body, sumFormat, crc32.ChecksumIEEE(body))
}

func hasItsSum(data []byte) bool {
	end := bytes.LastIndex(data, []byte(sumMember))
	if end <= 0 {
		return false
	}
	want := fmt.Sprintf(sumFormat, crc32.ChecksumIEEE(data[:end]))
	return string(bytes.TrimSpace(data[end:])) == want
}

// sitesFile keeps a journal's sites, so that they outlast the program's files.
type sitesFile struct {
	Version int              `json:"version"`
	Journal string           `json:"journal"` // the process's pid and start time
	Sites   map[uint32]*Site `json:"sites"`
	// Respelled says that functions have omptel's spelling. The first release kept the compiler's.
	Respelled bool `json:"respelled"`

	path    string
	changed bool // it has sites that the file lacks
	tooNew  bool // the file is of a newer format, and not ours to replace
}

// loadSites returns a usable value, with no sites, even with an error.
func loadSites(of *journal.File) (*sitesFile, error) {
	const unidentified = "@" // a journal whose facts are damaged
	f := &sitesFile{
		Version:   sitesVersion,
		Journal:   of.Facts.Text("pid") + "@" + of.Facts.Text("start"),
		Sites:     map[uint32]*Site{},
		Respelled: true,
		path:      of.Path + ".sites",
	}
	data, err := journal.ReadRegular(f.path)
	if err != nil {
		return f, err
	}
	var found sitesFile
	switch err := json.Unmarshal(data, &found); {
	case err != nil:
		return f, fmt.Errorf("it is damaged: %w", err)
	case found.Version > sitesVersion:
		f.tooNew = true
		return f, errors.New("a newer omptel wrote it")
	case found.Version != 1 && !hasItsSum(data):
		return f, errors.New("it is damaged: its checksum does not match")
	case found.Journal != f.Journal && f.Journal != unidentified:
		return f, errors.New("it belongs to another journal")
	}
	for number, site := range found.Sites {
		// The first release took flang's file for the variable. The journal has the name.
		if site == nil || !found.Respelled && IsFortran(site.Variable) {
			continue
		}
		if !found.Respelled {
			site.respell(site.Function, false)
		}
		f.Sites[number] = site
	}
	return f, nil
}

func (f *sitesFile) add(number uint32, site *Site) {
	f.Sites[number] = site
	f.changed = true
}

// save replaces the file in one step. It does not sync it, as renameio would,
// because the traced program's exit may be waiting.
func (f *sitesFile) save() error {
	if !f.changed || f.tooNew {
		return nil
	}
	data, err := json.Marshal(f)
	if err != nil {
		return err
	}
	temporary := fmt.Sprintf("%s.%d.tmp", f.path, os.Getpid())
	err = os.WriteFile(temporary, withSum(data), 0o666)
	if err == nil {
		err = os.Rename(temporary, f.path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	f.changed = false
	return nil
}
