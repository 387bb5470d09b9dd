package source

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file turns ifx's names into those that flang's give, so that a program reads the same with both.

const ifxsMain = "MAIN__"

var (
	// A module's procedure or variable is module_mp_name_, and a submodule's module.submodule_mp_name_. A procedure
	// inside a module's is moduleprocedure_mp_name_, and one inside any other, or the main program, host_IP_name_.
	ifxSymbol = regexp.MustCompile(`^([a-z_][a-z0-9_$.]*?)_(mp|IP)_([a-z][a-z0-9_$]*)_$`)

	// A mapped item is a module's variable, a common block's, or any other, which is in capitals and may have its
	// procedure before it and a number after it. The parts of an array with a descriptor have a suffix.
	ifxItem = regexp.MustCompile(`^(?:[a-z0-9_.]+?_mp_([a-z][a-z0-9_]*)_|.*\$[a-z0-9_]*\.([a-z][a-z0-9_]*?)|` +
		`(.*\$)?([A-Z][A-Z0-9_]*)(?:\$_\d+)?)(?:_data|_dv|_attach)?$`)
)

// respell is Site.respell with what only the module's symbols tell.
func (m *module) respell(s *Site, given string, byFlang bool) {
	s.Function = m.ifxsProcedure(s.Function)
	given = m.ifxsProcedure(given) // a baseline may keep the alias
	for i, caller := range s.Callers {
		s.Callers[i].Function = m.ifxsProcedure(caller.Function)
	}
	s.respell(given, byFlang || m.isFortranProcedure(s.File, given))
}

// ifxsProcedure spells a symbol of ifx's, and returns any other name as it is.
func (m *module) ifxsProcedure(symbol string) string {
	if symbol == ifxsMain {
		return "main"
	}
	match := ifxSymbol.FindStringSubmatch(symbol)
	if match == nil {
		return symbol
	}
	scope, isInModule, name := match[1], match[2] == "mp", match[3]
	switch {
	case !isInModule && m.definesFunction(scope+"_"):
		return scope + "::" + name
	case !isInModule: // the main program has no symbol of its name
		return name
	}
	// Each module has a function named module._, which shows where its name ends.
	for end := len(scope); end > 0; end-- {
		if m.definesFunction(scope[:end] + "._") {
			scope = strings.TrimSuffix(scope[:end]+"."+scope[end:], ".")
			break
		}
	}
	return strings.ReplaceAll(scope, ".", "::") + "::" + name
}

// definesFunction knows only the symbols that end in an underscore.
func (m *module) definesFunction(symbol string) bool {
	if m.fortranSymbols == nil {
		m.fortranSymbols = map[string]bool{}
		for _, file := range m.images() {
			all, _ := file.Symbols()
			for _, s := range slices.Concat(all, file.sizedSymbols()) {
				if strings.HasSuffix(s.Name, "_") && s.Value != 0 {
					m.fortranSymbols[s.Name] = true
				}
			}
		}
	}
	return m.fortranSymbols[symbol]
}

// ifxsGlobal spells the symbol of a module's or a saved variable, and returns any other name as it is.
func ifxsGlobal(symbol string) string {
	if match := ifxSymbol.FindStringSubmatch(symbol); match != nil {
		return strings.ReplaceAll(match[1], ".", "::") + "::" + match[3]
	}
	if name, _ := ifxsVariable(symbol); name != "" && strings.Contains(symbol, "_$") {
		return name
	}
	return symbol
}

// ifxsVariable spells the name of a mapped item, or returns "" for one that ifx made up.
// hasNoScope says that it is an argument, or a member of a derived type.
func ifxsVariable(item string) (name string, hasNoScope bool) {
	match := ifxItem.FindStringSubmatch(item)
	if match == nil {
		return "", false
	}
	return strings.ToLower(cmp.Or(match[1], match[2], match[4])), match[4] != "" && match[3] == ""
}

// ifxsMember returns the variable of an item that may be a member. ifx gives such an item only its own name, v for
// g%v, so the rest is read in the source, at the item's place. It returns "" if that does not tell.
func (m *Modules) ifxsMember(id moduleID, item string) string {
	const nameAt, fileAt, lineAt, columnAt = 1, 2, 3, 4
	fields := strings.Split(item, ";")
	if len(fields) <= columnAt || !IsFortran(fields[fileAt]) {
		return ""
	}
	name, hasNoScope := ifxsVariable(fields[nameAt])
	line, _ := strconv.Atoi(fields[lineAt])
	column, _ := strconv.Atoi(fields[columnAt])
	if !hasNoScope || line < 1 || column < 1 {
		return ""
	}
	file := m.files.read(m.pathOfSource(id, fields[fileAt]), id.modified, anySize)
	if file == nil {
		return ""
	}
	text, _, _ := strings.Cut(file.textFrom(line, 1), "\n")
	return memberAt(text, startsOf(fields[fileAt], text, column), name)
}

// pathOfSource finds a file, as the compiler was given it, among those of a module's pragmas, which are absolute.
// It returns "" unless just one fits.
func (m *Modules) pathOfSource(id moduleID, given string) (found string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mod, err := m.module(id)
	if err != nil || path.IsAbs(given) {
		return given
	}
	if mod.pragmaFiles == nil {
		mod.pragmaFiles = map[string]bool{}
		for _, files := range mod.readIdentFiles() {
			for _, file := range files {
				mod.pragmaFiles[path.Clean(file)] = true
			}
		}
	}
	ending := strings.TrimLeft(path.Clean(given), "./")
	for file := range mod.pragmaFiles {
		if !strings.HasSuffix(file, "/"+ending) {
			continue
		}
		if found != "" {
			return ""
		}
		found = file
	}
	return found
}

const subscripts = `\((?:[^()]|\([^()]*\))*\)` // which may hold one more pair of brackets

var (
	// A designator, after a character that cannot be a part of it.
	designatorPattern = regexp.MustCompile(`^[^\w%]((?:[a-z]\w*(?: *` + subscripts + `)?(?: *% *)?)+)`)
	subscriptsPattern = regexp.MustCompile(subscripts)
)

// startsOf lists the columns of a line that one of ifx's may stand for. Its preprocessor takes the blanks
// from before a directive. That reads each file such as grid.F90, and any other if it is asked to.
func startsOf(file, line string, column int) []int {
	code := strings.TrimLeft(line, " \t")
	shifted := column + len(line) - len(code)
	switch {
	case !strings.HasPrefix(code, "!$") || shifted == column:
		return []int{column}
	case strings.HasPrefix(path.Ext(file), ".F"):
		return []int{shifted}
	}
	return []int{column, shifted}
}

// memberAt reads the designator that starts at one of a line's columns, up to a member. If that has no such member,
// the whole variable is mapped, and is returned. The result is "" if the columns leave a doubt.
func memberAt(line string, starts []int, member string) string {
	line = " " + strings.ToLower(line)
	var members, wholes []string
	for _, start := range starts {
		match := designatorPattern.FindStringSubmatch(line[min(start-1, len(line)):])
		if match == nil {
			continue
		}
		parts := splitName(strings.ReplaceAll(match[1], " ", ""), "%")
		names := strings.Split(subscriptsPattern.ReplaceAllString(strings.Join(parts, "%"), ""), "%")
		wholes = append(wholes, names[0])
		if last := len(names) - 1; names[last] == member {
			members = append(members, strings.Join(append(parts[:len(parts)-1], member), "%"))
		} else if i := slices.Index(names, member); i >= 0 && i < len(parts) {
			members = append(members, strings.Join(append(parts[:i], member), "%"))
		}
	}
	switch {
	case len(members) == 1:
		return members[0]
	case len(wholes) == 1:
		return wholes[0]
	}
	return ""
}
