package e2e

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// The line comment of each constant in package ompt is its name in LLVM's
// headers. test/lit/abi.c does the same for the constants in C.
func TestGoConstantsAgreeWithOMPT(t *testing.T) {
	t.Parallel()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, h.Path("internal/journal/ompt/ompt.go"), nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := new(types.Config).Check("ompt", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}

	source, program := filepath.Join(t.TempDir(), "constants.c"), "#include <omp-tools.h>\n#include <omp.h>\n"
	h.Write(t, source, program)
	headers := h.Must(t, "", "clang-22", "-E", source).Stdout
	cName := regexp.MustCompile(`^(from OpenMP 6\.0: )?(ompt?_\w+)$`)
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		for _, spec := range group.Specs {
			constant := spec.(*ast.ValueSpec)
			comment := strings.TrimSpace(constant.Comment.Text())
			match := cName.FindStringSubmatch(comment)
			switch {
			case strings.HasPrefix(comment, "not in OMPT"):
			case match == nil || len(constant.Names) != 1:
				t.Errorf("%s needs a line of its own, with its C name as the comment", constant.Names[0])
			case match[1] == "" || regexp.MustCompile(`\b`+match[2]+`\b`).MatchString(headers):
				name := constant.Names[0].Name
				value := pkg.Scope().Lookup(name).(*types.Const).Val()
				program += fmt.Sprintf("_Static_assert(%s == %s, %q);\n", match[2], value.ExactString(), name)
			}
		}
	}
	h.Contains(t, program, "_Static_assert(ompt_scope_begin ==")
	h.Write(t, source, program)
	h.Must(t, "", "clang-22", "-fsyntax-only", "-Wno-deprecated-declarations", source)
}
