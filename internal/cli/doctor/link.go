package doctor

import "omptel/internal/text"

const noLink = "the loader finds no libomp.so, without which LLVM tells a tool nothing about offloading"

// linkCommands makes the loader find library as name. They work after those for another name, too.
func linkCommands(library, name string) string {
	return "mkdir -p link && ln -sf " + text.ShellWord(library) + " link/" + name +
		` && export LD_LIBRARY_PATH="$PWD/link${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"`
}

func (c *Checks) missingLink(libomp string) {
	c.problem(noLink, "use omptel run, which supplies it where it can, or: "+linkCommands(libomp, "libomp.so"))
}

// LinkWarnings explains the empty trace of a process that used libomp without the link. It has none for "".
func LinkWarnings(libomp string) []string {
	if libomp == "" {
		return nil
	}
	commands := linkCommands(libomp, "libomp.so")
	return []string{"the trace is empty because " + noLink + "; where the program is started, do: " + commands}
}
