package doctor

import "omptel/internal/text"

const noLink = "the loader finds no libomp.so, without which LLVM tells a tool nothing about offloading"

func linkCommands(libomp string) string {
	return "mkdir link && ln -s " + text.ShellWord(libomp) + " link/libomp.so && export LD_LIBRARY_PATH=$PWD/link:$LD_LIBRARY_PATH"
}

func (c *Checks) missingLink(libomp string) {
	c.problem(noLink, "use omptel run, which supplies it where it can, or: "+linkCommands(libomp))
}

// LinkWarnings explains the empty trace of a process that used libomp without the link. It has none for "".
func LinkWarnings(libomp string) []string {
	if libomp == "" {
		return nil
	}
	return []string{"the trace is empty because " + noLink + "; where the program is started, do: " + linkCommands(libomp)}
}
