package cli

import (
	"fmt"
	"slices"

	"omptel/internal/model"
	"omptel/internal/pipeline"
	"omptel/internal/text"
)

// viewOf says how an export of a journal differs from its process's live export, if it does.
func viewOf(in input, j *pipeline.Journal) (view model.View) {
	if _, closed := j.File.End(); !closed {
		switch {
		case in.run.MayBeRunning(in.Journal):
			view.Add("so far", fmt.Sprint(j.Process.Observed.Running, j.File.CountRecords()))
		case in.run.LacksExitRecord(in.Journal):
			view.Add("without its exit file", "")
		}
	}
	// The sites that could not be resolved have addresses, where an export that had the program gave them lines.
	j.Sites.ResolveNew()
	if unread := j.Sites.Warnings(); len(unread) > 0 {
		view.Add("without source lines", fmt.Sprint(unread))
	}
	if in.wrappers != nil {
		patterns := slices.Compact(slices.Sorted(slices.Values(in.wrappers.Patterns)))
		for _, pattern := range patterns {
			view.Flags += " --wrapper " + text.ShellWord(text.Valid(pattern))
		}
		view.Add("by wrapper", view.Flags)
	}
	return view
}
