package source

import (
	"strings"
	"text/scanner"
)

// LambdaText returns a short hash of the source of a site's lambda, in which neither its place nor
// its layout nor comments count. Two lambdas with the same text have the same hash. If the lambda is
// in a macro or among a macro's arguments, the text is the macro's call. The result is "" if the
// lambda's place is unknown, or its file cannot be read or is newer than the binary.
// It is safe for concurrent use.
func LambdaText(site *Site) string {
	if site.Lambda == nil || site.Lambda.Line <= 0 || site.LambdaColumn <= 0 {
		return ""
	}
	file := ReadFile(site.Lambda.PathIn(site.Dir), site.Built, anySize)
	if file == nil || site.Lambda.Line >= len(file.lineStarts) {
		return ""
	}
	start := file.lineStarts[site.Lambda.Line-1] + site.LambdaColumn - 1
	if start >= file.lineStarts[site.Lambda.Line] {
		return ""
	}
	return hashWords(lambdaTokens(file.text[start:]))
}

// lambdaTokens reads the lambda or the macro's call that a text begins with. It returns nil if there is neither.
func lambdaTokens(text []byte) (tokens []string) {
	s := newCScanner(text)
	depth, byMacro, hasBody := 0, false, false
	for kind := s.Scan(); kind != scanner.EOF; kind = s.Scan() {
		token := s.TokenText()
		switch {
		case kind == '\\': // continues a line
			continue
		case tokens == nil && kind == scanner.Ident:
			byMacro = true
		case tokens == nil && kind != '[':
			return nil
		case kind == scanner.Ident && s.Peek() == '"' && isRawPrefix(token):
			token += scanRawString(s)
		case depth == 0 && strings.ContainsRune(";)]}", kind):
			if !byMacro {
				return nil
			}
			return tokens
		case kind == '(' || kind == '[' || kind == '{':
			hasBody = hasBody || kind == '{' && (depth == 0 || byMacro)
			depth++
		case kind == ')' || kind == ']' || kind == '}':
			depth--
		}
		if tokens = append(tokens, token); depth == 0 && hasBody {
			return tokens
		}
	}
	return nil
}
