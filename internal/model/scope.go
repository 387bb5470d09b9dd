package model

import (
	"strings"
	"time"

	"omptel/internal/text"
)

// Scope says which part of a run is being read: what the user's flags chose, and what is not there to be read.
type Scope struct {
	From   time.Duration `json:"from_ns,omitempty"` // since the start of the run's first process
	To     time.Duration `json:"to_ns,omitempty"`
	Sites  []string      `json:"sites,omitempty"`
	Ranges []string      `json:"ranges,omitempty"`
	Ranks  []string      `json:"ranks,omitempty"`

	Unreadable []string `json:"-"` // for each file that may be a journal of the run, why it cannot be read
	LacksRanks bool     `json:"-"`
}

// Flags is the filter as it would be typed, or "" for none.
func (s *Scope) Flags() string {
	var words []string
	if len(s.Ranks) > 0 {
		words = append(words, "--rank", strings.ReplaceAll(strings.Join(s.Ranks, ","), " ", ""))
	}
	if s.From > 0 {
		words = append(words, "--from", s.From.String())
	}
	if s.To != 0 {
		words = append(words, "--to", s.To.String())
	}
	for _, site := range s.Sites {
		words = append(words, "--site", flagValue(site))
	}
	for _, name := range s.Ranges {
		words = append(words, "--range", flagValue(name))
	}
	return strings.Join(words, " ")
}

// flagValue is text.ShellWord, but leaves FILE:LINE unquoted, since a colon is safe in a shell.
func flagValue(s string) string {
	if plain := strings.ReplaceAll(s, ":", ""); text.ShellWord(plain) == plain {
		return s
	}
	return text.ShellWord(text.Valid(s))
}

// Asked returns the filter's scope, or else one that is made of the filter itself.
func (f *Filter) Asked() *Scope {
	if f.Scope != nil {
		return f.Scope
	}
	return &Scope{From: time.Duration(f.From), To: time.Duration(f.To), Sites: f.Sites, Ranges: f.Ranges}
}
