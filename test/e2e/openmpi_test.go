package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	h "omptel/test/harness"
)

// standInForSSH runs the command on this machine, with an environment as bare as a login's.
const standInForSSH = `#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
shift
case $* in *secret*) echo "a header is on the command line" >&2; exit 1 ;; esac
exec env -i PATH=/usr/bin:/bin HOME="$HOME" TMPDIR="$TMPDIR" sh -c "$*"
`

// privateNetwork sets up a network that leads nowhere. The daemons of Open MPI 5
// do not use the loopback device, so another one gets a loopback address.
const privateNetwork = `PATH=$PATH:/usr/sbin:/sbin
ip link set lo up; ip link add name n0 type veth peer name n1; ip address add 127.0.1.1/24 dev n0; ip link set n0 up; ip link set n1 up
exec "$@"`

func TestOpenMPI(t *testing.T) {
	t.Parallel()
	heat := h.Build(t, "examples/heat.c")
	for _, version := range []string{"4", "5"} {
		t.Run(version, func(t *testing.T) {
			installed := h.NeedConda(t, "openmpi-"+version)
			network, tools := append(unshared(t, "--net"), "sh", "-ec", privateNetwork, "sh"), t.TempDir()
			h.Write(t, filepath.Join(tools, "ssh"), standInForSSH)
			h.Write(t, filepath.Join(tools, "rank"), "#!/bin/sh\necho \"<$MINE|$OTEL_EXPORTER_OTLP_HEADERS|$OMPTEL_HASH|$(echo $LD_PRELOAD | grep -o libomptel-names.so)>\"\nexec "+heat+" 4 2\n")
			job := func(dir string, before []string, nodes, flags string) h.Result {
				h.Write(t, filepath.Join(dir, "job"), strings.Join([]string{"#!/bin/sh\n" + installed + "/bin/mpirun --allow-run-as-root --bind-to none",
					"--mca plm_rsh_agent", tools + "/ssh", "-n 2 --host", nodes, flags, tools + "/rank\n"}, " "))
				variables := []string{"HOME=" + dir, "TMPDIR=" + dir, "MINE=mine", "OTEL_EXPORTER_OTLP_HEADERS=key=secret;a b,c=d"}
				return h.Must(t, dir, slices.Concat(variables, network, []string{"env"}, before, []string{"./job"})...)
			}
			const twoNodes = "localhost,127.0.0.2"
			run := []string{h.Omptel, "run", "--hash", "--names"}

			for flags, before := range map[string][]string{"-x MINE": run, "": append([]string{"OMPI_MCA_mca_base_env_list=MINE"}, run...)} {
				dir := t.TempDir()
				out := job(dir, before, twoNodes, flags)
				if r := h.ReportOf(t, dir); r.Totals != h.HeatTotals(4, 4) || len(r.Warnings) > 0 ||
					strings.Count(out.Stdout, "<mine|key=secret;a b,c=d|1|libomptel-names.so>") != 2 {
					t.Errorf("%q: %+v\n%s%s", flags, r, out.Stdout, out.Stderr)
				}
			}
			if out := job(t.TempDir(), run, twoNodes, "--mca mca_base_env_list MINE"); strings.Count(out.Stdout, "<mine|") != 2 {
				t.Errorf("the script's own list is lost:\n%s%s", out.Stdout, out.Stderr)
			}

			// The library alone: the advice for the missing rank must work, and each job is one run.
			dir := t.TempDir()
			library := h.Traced("OMPTEL_OUTPUT=" + filepath.Join(dir, "omptel-traces"))
			const advice = "-x OMP_TOOL_LIBRARIES -x OMPTEL_OUTPUT"
			job(dir, library, twoNodes, "")
			h.Contains(t, strings.Join(h.ReportOf(t, dir).Warnings, ""), "lacks 1 of its 2 ranks (1)", advice)
			for _, nodes := range []string{twoNodes, "localhost:2"} {
				job(dir, library, nodes, advice)
				if r := h.ReportOf(t, dir); r.Totals != h.HeatTotals(4, 4) || len(r.Warnings) > 0 {
					t.Errorf("%s: %+v", nodes, r)
				}
			}

			// In a container, mpirun has the same pid each time.
			dir = t.TempDir()
			for range 2 {
				job(dir, h.Traced(unshared(t, "--pid", "--fork", "--mount-proc")...), "localhost:2", "")
			}
			if ids := runIDs(t, dir); len(ids) != 2 {
				t.Errorf("two containers gave the runs %q", ids)
			}
		})
	}
}
