// Command style checks the one rule of docs/dev/contributing.md that golangci-lint has no linter for: the statement
// in the header of an if or a switch only makes a value for it to test. make lint gives it the Go files.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"slices"
)

func main() {
	log.SetFlags(0)
	files, status := token.NewFileSet(), 0
	for _, path := range os.Args[1:] {
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for _, header := range busyHeaders(file) {
			fmt.Printf("%v: this header does something besides its test; give that a line of its own\n", files.Position(header))
			status = 1
		}
	}
	os.Exit(status)
}

func busyHeaders(file *ast.File) (headers []token.Pos) {
	for node := range ast.Preorder(file) {
		switch s := node.(type) {
		case *ast.IfStmt:
			if s.Init != nil && !makesValueFor(s.Init, s.Cond) {
				headers = append(headers, s.Pos())
			}
		case *ast.SwitchStmt:
			if s.Init != nil && !makesValueFor(s.Init, s) {
				headers = append(headers, s.Pos())
			}
		}
	}
	return headers
}

// makesValueFor reports whether a statement only sets plain variables, and the test reads one of them.
func makesValueFor(statement ast.Stmt, test ast.Node) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return false
	}
	var names []string
	for _, target := range assignment.Lhs {
		variable, ok := target.(*ast.Ident)
		if !ok {
			return false
		}
		names = append(names, variable.Name)
	}
	if assignment.Tok == token.ASSIGN && !slices.Contains(names, "err") { // it changes what outlives the if
		return false
	}
	for node := range ast.Preorder(test) {
		if name, ok := node.(*ast.Ident); ok && name.Pos() > statement.End() && slices.Contains(names, name.Name) {
			return true
		}
	}
	return false
}
