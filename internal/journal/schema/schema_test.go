package schema

import "testing"

func TestRecordsFitTheFormat(t *testing.T) {
	free, names := 1, map[string]bool{}
	for i, r := range Records {
		if r.Type < free || names[r.Name] || Lookup(r.Type) != &Records[i] {
			t.Errorf("%s: its name or its type %d is taken, or out of order", r.Name, r.Type)
		}
		free, names[r.Name] = r.Type+max(r.Variants, 1), true
		if free > 64 {
			t.Errorf("%s: RECORD_TYPES in tool/journal_format.h must grow", r.Name)
		}
		if len(r.Fields) > 16 || r.AtEnd < 0 || r.AtEnd > len(r.Fields) {
			t.Errorf("%s has %d fields of at most 16, and %d at its end", r.Name, len(r.Fields), r.AtEnd)
		}
		keys := map[string]bool{"thread": true}
		for _, f := range r.Fields {
			if keys[f.Key()] {
				t.Errorf("%s: the text form has %s twice", r.Name, f.Key())
			}
			keys[f.Key()] = true
		}
	}
	if r := Lookup(free); r != nil {
		t.Errorf("the unused type %d is %s", free, r.Name)
	}
}

func TestFormat(t *testing.T) {
	words := Field{Words: []string{"no", "yes"}}
	for _, c := range []struct {
		field Field
		value uint64
		want  string
	}{{Field{}, 1<<64 - 1, "-1"}, {Field{Hex: true}, 255, "0xff"}, {words, 1, "yes"}, {words, 2, "2"}} {
		if got := c.field.Format(c.value); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
