package source

import (
	"omptel/internal/source/fingerprint"
	"omptel/internal/source/syntax"
)

// These functions return the short hashes of package fingerprint for a site. A hash is "" if the place is unknown or
// has no such text, or if the file cannot be read or is newer than the program. They are safe for concurrent use.

// StatementText hashes the directive or the statement on a site's line.
func StatementText(site *Site) string { return fingerprintsOf(site).Statement(site.Line) }

// KernelText hashes the body of the target construct on a site's line, without its directives.
func KernelText(site *Site) string { return fingerprintsOf(site).Kernel(site.Line) }

// PlacementText hashes the clauses by which the target construct on a site's line may run on the host,
// and reports whether an if is among them.
func PlacementText(site *Site) (hash string, hasIf bool) {
	return fingerprintsOf(site).Placement(site.Line)
}

// fingerprintsOf returns an empty file if a site's own cannot be used.
func fingerprintsOf(site *Site) *fingerprint.File {
	var file *File
	if site.File != "" && site.Line > 0 {
		file = site.ReadFile(site.Path(), anySize)
	}
	if file == nil {
		return new(fingerprint.File)
	}
	return Parsed(file, func(text string) *fingerprint.File {
		return fingerprint.Read(text, syntax.LanguageOf(site.File))
	})
}

// LambdaText hashes the source of a site's lambda. Two lambdas with the same text have the same hash.
// If the lambda is in a macro or among a macro's arguments, the text is the macro's call.
func LambdaText(site *Site) string {
	lambda := site.Lambda
	if lambda == nil || lambda.Line <= 0 || site.LambdaColumn <= 0 {
		return ""
	}
	file := site.ReadFile(lambda.PathIn(site.Dir), anySize)
	if file == nil {
		return ""
	}
	return fingerprint.Lambda(file.textFrom(lambda.Line, site.LambdaColumn))
}
