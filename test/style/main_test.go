package main

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestHeaders(t *testing.T) {
	for statement, busy := range map[string]bool{
		"if ok {}":                        false,
		"if v, ok := m[k]; ok {}":         false,
		"if n, err = f(); err != nil {}":  false,
		"switch x := f(); { case x > 0:}": false,
		"if x := f(); y > 0 { g(x) }":     true,
		"if s.x = f(); s.x > 0 {}":        true,
		"if x = f(); x > 0 {}":            true,
		"if n++; n > 0 {}":                true,
		"if f(); ok {}":                   true,
		"switch f(); {}":                  true,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+statement+"}", 0)
		if err != nil || len(busyHeaders(file)) > 0 != busy {
			t.Errorf("%s: %v", statement, err)
		}
	}
}
