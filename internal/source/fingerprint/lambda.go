package fingerprint

import "omptel/internal/source/syntax"

// Lambda hashes the lambda that a text begins with, or the call of the macro that makes it.
func Lambda(text string) string { return hashWords(lambdaWords(text)...) }

// lambdaWords returns nil if the text begins with neither a lambda nor a macro, or ends within it.
func lambdaWords(text string) (words []string) {
	var (
		depth   int
		byMacro bool
		hasBody bool
	)
	for token := range syntax.ScanC(text) {
		word := token.Text
		if token.Kind == syntax.Newline || word == `\` {
			continue
		}
		closes := word == ")" || word == "]" || word == "}"
		switch {
		case words == nil && (token.Kind == syntax.Name || token.Kind == syntax.Number):
			byMacro = true
		case words == nil && word != "[":
			return nil
		case depth == 0 && (closes || word == ";"):
			if byMacro { // whose own text has the body
				return words
			}
			return nil
		case word == "(" || word == "[" || word == "{":
			// Braces in a capture or a default argument are not the body.
			hasBody = hasBody || word == "{" && (depth == 0 || byMacro)
			depth++
		case closes:
			depth--
		}
		words = append(words, word)
		if depth == 0 && hasBody {
			return words
		}
	}
	return nil
}
