package runs

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"omptel/internal/journal"
	"omptel/internal/model"
	"omptel/internal/text"
)

const recordExtension = ".omptel-run"

// Record is what omptel run leaves even when no process loads the tool, so
// that an older trace is never taken for this run's.
type Record struct {
	ID      string    `json:"id"`
	Start   time.Time `json:"start"`
	Program string    `json:"program"`
	Signal  int       `json:"signal,omitempty"` // that ended the program
	Series  string    `json:"series,omitempty"` // shared by the repetitions of one command
	Reused  bool      `json:"reused,omitempty"` // an earlier execution left journals with the same id
	// Files names the run's journals once the program has ended. One that is broken cannot say whose it is.
	Files []string `json:"journals,omitempty"`
}

// NewRecord describes a run that starts now.
func NewRecord(program string) Record {
	var nonce [3]byte
	_, _ = rand.Read(nonce[:]) // it never fails
	start := time.Now()
	madeUp := model.NewRunID(start, thisHost(), strconv.Itoa(os.Getpid()), hex.EncodeToString(nonce[:]))
	return Record{ID: cmp.Or(GivenID(), madeUp), Start: start, Program: program}
}

// GivenID is the run id that the user has set in OMPTEL_RUN_ID, or "".
func GivenID() string { return text.Valid(strings.TrimSpace(os.Getenv("OMPTEL_RUN_ID"))) }

// generatedID matches the ids that NewRecord makes up, with a repetition's number.
var generatedID = regexp.MustCompile(`^\d{8}-\d{6}-.*-\d+(-[0-9a-f]{6})?(\.\d+)?$`)

// hashOf stands for an id in a file's name. The id is the user's text, and may not do as one.
func hashOf(id string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[48:] }

func recordName(id string) string { return hashOf(id) + recordExtension }

// Save writes the record into a folder, whole or not at all.
func (r Record) Save(folder string) error { return save(folder, recordName(r.ID), r) }

func save(folder, name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(folder, name), append(data, '\n'), 0o666, renameio.WithTempDir(folder))
}

func readRecord(path string) (record Record, err error) {
	data, err := journal.ReadRegular(path)
	switch {
	case err != nil:
		return record, fmt.Errorf("%s: %w", path, err)
	case json.Unmarshal(data, &record) != nil || record.ID == "":
		return record, fmt.Errorf("%s: the record of a run is damaged", path)
	}
	return record, nil
}

// Ended completes a run's record with the names of its journals. earlier has
// the paths that were there before the program started. A broken journal
// that is not among them may be the run's, so it is named too.
func (f *Found) Ended(record Record, earlier map[string]bool) Record {
	if r := f.byID[record.ID]; r != nil {
		for _, j := range r.Journals {
			record.Files = append(record.Files, filepath.Base(j.Path))
			record.Reused = record.Reused || earlier[j.Path]
		}
	}
	for _, b := range f.broken {
		if b.isJournal() && !earlier[b.path] {
			record.Files = append(record.Files, b.name())
		}
	}
	return record
}
