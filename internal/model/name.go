package model

import (
	"cmp"
	"fmt"
	"strings"
)

var copyNames = [...]string{
	HostToDevice:   "copy to device",
	DeviceToHost:   "copy from device",
	DeviceToDevice: "copy between devices",
}

// Name says what a span is and where it comes from.
func (s *Span) Name() string {
	switch s.Kind {
	case Device:
		return fmt.Sprintf("device %d init", s.Device)
	case Load:
		return fmt.Sprintf("device %d load", s.Device)
	case NamedRange:
		return s.Range.Name
	case MPI:
		return s.Key.Name()
	case Kernel:
		if s.Site().Lambda != nil { // a function may hold several
			return "kernel " + s.Site().Label()
		}
		return "kernel " + cmp.Or(s.Site().Name(), s.Site().Where())
	}
	name := s.Kind.words()
	switch {
	case s.Kind == Sync:
		name = s.Type
	case s.Direction != NoDirection:
		name = copyNames[s.Direction]
	}
	if s.Has(Pinned) {
		name += " pinned"
	}
	if s.Region != nil || s.Has(PartOfLoad) {
		return name
	}
	return name + " " + s.Site().Label()
}

// LaunchName is Name for the host's part in work on an asynchronous device.
func (s *Span) LaunchName() string {
	if s.Direction == DeviceToHost {
		return "launch of and wait for " + s.Name()
	}
	return "launch of " + s.Name()
}

// Name says what the key's spans are and where they come from. For a region it is the span's name.
func (k *Key) Name() string {
	if k.Kind == MPI {
		return k.Site.Routine + " " + k.Site.Label()
	}
	return k.Kind.words() + " " + k.Site.Label()
}

func (k Kind) words() string { return strings.ReplaceAll(k.String(), "_", " ") }

// Problem is the description of a span's error status, or "".
func (s *Span) Problem() string {
	switch {
	case s.Has(Unfinished):
		return "the end never came"
	case s.Has(Failed):
		return "the allocation failed"
	}
	return ""
}
