package launch

import (
	"cmp"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Open MPI's settings for passing variables on. It ignores those of its other versions.
const (
	// Version 5: patterns of names. It goes together with the user's other ways.
	patternsSetting = "PMIX_MCA_pmdl_ompi_include_envars"
	// Version 4: the user's list, which it refuses beside -x, and the list of a --tune file, which it accepts.
	usersListSetting = "OMPI_MCA_mca_base_env_list"
	tuneListSetting  = "OMPI_MCA_mca_base_env_list_internal"
	delimiterSetting = "OMPI_MCA_mca_base_env_list_delimiter"
)

// ForOpenMPI adds the settings that make Open MPI pass variables on to other nodes,
// along with the user's OMPTEL_ and OTEL_ ones. Other launchers do that unasked.
// The settings are variables too, so they reach an mpirun behind a script.
func ForOpenMPI(command, variables []string) []string {
	environment, forwarded := map[string]string{}, map[string]string{}
	inherited := os.Environ()
	for i, assignment := range slices.Concat(inherited, variables) {
		name, value, _ := strings.Cut(assignment, "=")
		environment[name] = value
		if i >= len(inherited) || isTracingVariable(name) {
			forwarded[name] = value
		}
	}
	patterns := []string{cmp.Or(environment[patternsSetting], "OMPI_*"), "OMPTEL_*", "OTEL_*"}
	patterns = append(patterns, slices.Sorted(maps.Keys(forwarded))...)
	forVersion5 := []string{patternsSetting + "=" + strings.Join(patterns, ",")}
	return slices.Concat(variables, forVersion5, forVersion4(command, environment, forwarded))
}

func isTracingVariable(name string) bool {
	return strings.HasPrefix(name, "OMPTEL_") || strings.HasPrefix(name, "OTEL_") ||
		name == "TRACEPARENT" || name == "TRACESTATE"
}

func forVersion4(command []string, environment, forwarded map[string]string) (settings []string) {
	setting := tuneListSetting
	delimiter := cmp.Or(environment[delimiterSetting], ";")
	if environment[usersListSetting] != "" {
		setting = usersListSetting
	} else if hasOwnList(command, environment) {
		return nil
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(forwarded)) {
		// Open MPI takes a value that has an equals sign for an assignment, so it gets the one that is meant.
		if value := forwarded[name]; strings.Contains(value, "=") {
			settings = append(settings, "ASSIGN_"+name+"="+name+"="+value)
			name = "ASSIGN_" + name
		}
		names = append(names, name)
	}
	if environment[setting] != "" {
		names = append(names, environment[setting]) // the last one counts
	}
	return append(settings, setting+"="+strings.Join(names, delimiter))
}

var ownList = regexp.MustCompile(`(?m)^[^#\n]*(mca_base_env_list|mca_base_envar_file_prefix|(^|\s)--?tune\b)`)

// hasOwnList reports whether the command, a script that it names or Open MPI's
// configuration gives a list. Version 4 would refuse ours beside it, or drop that one for ours.
func hasOwnList(command []string, environment map[string]string) bool {
	if environment["OMPI_MCA_mca_base_envar_file_prefix"] != "" || ownList.MatchString(strings.Join(command, " ")) {
		return true
	}
	files := append(slices.Clone(command),
		filepath.Join(environment["HOME"], ".openmpi/mca-params.conf"),
		"/etc/openmpi/openmpi-mca-params.conf")
	for _, name := range []string{command[0], "mpirun"} {
		if program, err := exec.LookPath(name); err == nil {
			files = append(files, program, filepath.Join(program, "../../etc/openmpi-mca-params.conf"))
		}
	}
	return slices.ContainsFunc(files, func(path string) bool {
		const longestScript = 1 << 20
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longestScript {
			return false
		}
		content, _ := os.ReadFile(path)
		return !slices.Contains(content, 0) && ownList.Match(content)
	})
}
