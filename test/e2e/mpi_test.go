package e2e

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	h "omptel/test/harness"
)

const mpiCalls = "test/e2e/testdata/mpi_calls.c"

type mpiSite struct {
	Name, File  string
	Line, Count int
	Time        int64 `json:"time_ns"`
	Waiting     int64 `json:"waiting_ns"`
	SlowerRanks []int `json:"slower_ranks"`
}

type mpiReport struct {
	MPI  []mpiSite
	Gaps []struct {
		Time int64 `json:"time_ns"`
		MPI  []mpiSite
	}
	Ranks []struct {
		Rank  int
		InMPI int64 `json:"mpi_time_ns"`
	}
	Warnings []string
}

func runWithMPI(t *testing.T, dir string, words ...string) (h.Result, mpiReport) {
	t.Helper()
	out := h.Must(t, dir, slices.Concat([]string{h.Omptel, "run", "--mpi", "--"}, words)...)
	out.Stderr = strings.Join(strings.Fields(out.Stderr), " ")
	r := h.Decode[mpiReport](t, h.Must(t, dir, h.Omptel, "report", "omptel-traces", "-f", "json").Stdout)
	if len(r.Warnings) > 0 {
		t.Errorf("warnings: %q", r.Warnings)
	}
	return out, r
}

// at returns the calls of a function at the line of a source that ends with a comment.
func (r mpiReport) at(t *testing.T, name, source, comment string) mpiSite {
	t.Helper()
	line := h.LineOf(t, h.Read(t, h.Path(source)), comment)
	i := slices.IndexFunc(r.MPI, func(s mpiSite) bool {
		return s.Name == name && s.Line == line && filepath.Base(s.File) == filepath.Base(source)
	})
	if i < 0 {
		t.Fatalf("no %s at line %d: %+v", name, line, r.MPI)
	}
	return r.MPI[i]
}

func TestMPINamesTheSlowerRank(t *testing.T) {
	program := h.Build(t, mpiCalls, h.MPIFlags(t)...)
	const steps, slept = 10, 10 * 20e6
	for _, c := range []struct {
		how, name, comment string
		count              int
	}{
		{"allreduce", "MPI_Allreduce", "// add_up", 2 * steps}, // a tail call
		{"bcast", "MPI_Bcast", "// bcast", 2 * steps},
		{"recv", "MPI_Recv", "// recv", 2 * steps},
		{"wait", "MPI_Wait", "// wait", 2 * steps},
		{"poll", "MPI_Test", "// poll", 0},
	} {
		t.Run(c.how, func(t *testing.T) {
			dir := t.TempDir()
			out, r := runWithMPI(t, dir, h.MPIRun("2", program, c.how, fmt.Sprint(steps))...)
			for line := range strings.Lines(out.Stdout) {
				polls, _ := strconv.Atoi(strings.Fields(line)[1])
				c.count += polls
			}
			s := r.at(t, c.name, mpiCalls, c.comment)
			if s.Count != c.count || s.Waiting < slept/2 || s.Waiting > s.Time || !slices.Equal(s.SlowerRanks, []int{1}) {
				t.Errorf("%+v; want %d calls", s, c.count)
			}
			if gap := r.Gaps[0]; gap.MPI[0].Name != c.name || gap.MPI[0].Time != s.Time || r.Ranks[0].Rank != 1 || r.Ranks[1].InMPI < s.Waiting {
				t.Errorf("the gap is %+v, the ranks are %+v, and the calls %+v", gap, r.Ranks, s)
			}
			if saves := r.at(t, "MPI_File_write_at_all", mpiCalls, "// save"); saves.Count != 2 {
				t.Errorf("%+v", saves)
			}
			h.Contains(t, out.Stderr, "was "+c.name+" at", "a wait for rank 1", "The slowest is rank 1, for which the others waited")

			// Every output has a span for each call, or for each loop of polls.
			rows, _ := csv.NewReader(strings.NewReader(h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", "csv").Stdout)).ReadAll()
			var spans, calls, time int
			for _, row := range rows {
				if cell := func(name string) string { return row[slices.Index(rows[0], name)] }; cell("mpi_function") == c.name {
					n, _ := strconv.Atoi(cell("mpi_calls"))
					ns, _ := strconv.Atoi(cell("duration_ns"))
					spans, calls, time = spans+1, calls+n, time+ns
				}
			}
			if spans != 2*steps || calls != s.Count || int64(time) != s.Time {
				t.Errorf("the table has %d spans of %d calls and %d ns, for %+v", spans, calls, time, s)
			}
			for format, mark := range map[string]string{"perfetto": `"mpi.function":"%s"`, "otlp-json": `{"stringValue":"%s"}`} {
				file := h.Must(t, dir, h.Omptel, "export", "omptel-traces", "-f", format).Stdout
				if n := strings.Count(file, fmt.Sprintf(mark, c.name)); n < 2*steps || n > 2*steps+4 {
					t.Errorf("%s has %d spans of the call", format, n)
				}
			}
		})
	}
}

func TestMPIBlamesNoRankWithoutCause(t *testing.T) {
	program := h.Build(t, mpiCalls, h.MPIFlags(t)...)
	out, r := runWithMPI(t, t.TempDir(), h.MPIRun("2", program, "turns", "20")...)
	if s := r.at(t, "MPI_Allreduce", mpiCalls, "// add_up"); len(s.SlowerRanks) > 0 || s.Waiting < 200e6 {
		t.Errorf("%+v", s)
	}
	h.Contains(t, out.Stderr, "slower ranks, of which none stands out")

	dir := t.TempDir()
	h.Must(t, dir, append([]string{h.Omptel, "run", "-q", "--"}, h.MPIRun("2", program, "allreduce", "10")...)...)
	words := func(flags ...string) string {
		return strings.Join(strings.Fields(h.Must(t, dir, append([]string{h.Omptel, "report", "omptel-traces"}, flags...)...).Stdout), " ")
	}
	h.Contains(t, words(), "In a job of several ranks it may be MPI", "omptel run --mpi tells")
	h.Contains(t, words("--by", "mpi"), "omptel run --mpi records them")
}

func TestMPICallInFlight(t *testing.T) {
	t.Parallel()
	program := h.Build(t, mpiCalls, h.MPIFlags(t)...)
	out := h.Run(t, t.TempDir(), append([]string{h.Omptel, "run", "--mpi", "--"}, h.MPIRun("2", "sh", "-c", program+" hang 1; sleep 1; exit 1")...)...)
	h.Contains(t, out.Stderr, fmt.Sprintf("In flight: MPI_Barrier at main mpi_calls.c:%d,", h.LineOf(t, h.Read(t, h.Path(mpiCalls)), "// hang")))
}

func TestMPIBesideAnotherTool(t *testing.T) {
	t.Parallel()
	flags, source := h.MPIFlags(t), h.Path("test/e2e/testdata/mpi_tool.c")
	library := filepath.Join(t.TempDir(), "libtool.so")
	h.Must(t, "", append([]string{"cc", "-shared", "-fPIC", source, "-o", library}, flags...)...)
	plain := h.Build(t, mpiCalls, flags...)
	for name, words := range map[string][]string{
		"linked in":     {h.Build(t, mpiCalls, append([]string{source}, flags...)...)},
		"before omptel": {"sh", "-c", `LD_PRELOAD=` + library + `:$LD_PRELOAD exec "$0" "$@"`, plain},
		"after omptel":  {"sh", "-c", `LD_PRELOAD=$LD_PRELOAD:` + library + ` exec "$0" "$@"`, plain},
	} {
		out, r := runWithMPI(t, t.TempDir(), h.MPIRun("2", append(words, "allreduce", "3")...)...)
		if s := r.at(t, "MPI_Allreduce", mpiCalls, "// add_up"); s.Count != 6 || strings.Count(out.Stdout, "the tool saw 3\n") != 2 {
			t.Errorf("%s: %+v\n%s", name, s, out.Stdout)
		}
	}
}

func TestMPIOfEachMakerAndLanguage(t *testing.T) {
	const fortran = "test/e2e/testdata/mpi_calls.f90"
	for _, maker := range []string{"mpich", "openmpi-4", "openmpi-5"} {
		t.Run(maker, func(t *testing.T) {
			flags, binding, launcher := h.MPIFlags(t), "-lmpichfort", h.MPIRun("2")
			if maker != "mpich" {
				prefix := h.NeedConda(t, maker)
				flags, binding = []string{"-I" + prefix + "/include", "-L" + prefix + "/lib", "-Wl,-rpath," + prefix + "/lib", "-lmpi"}, "-lmpi_mpifh"
				launcher = slices.Concat(unshared(t, "--net"), []string{"sh", "-ec", privateNetwork, "sh", prefix + "/bin/mpirun", "--allow-run-as-root",
					"--bind-to", "none", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader", "-n", "2"})
			}
			dir, header := t.TempDir(), strings.TrimPrefix(flags[0], "-I")+"/mpif.h"
			_, r := runWithMPI(t, dir, append(launcher, h.Build(t, mpiCalls, flags...), "wait", "10")...)
			if s := r.at(t, "MPI_Wait", mpiCalls, "// wait"); s.Count != 20 || !slices.Equal(s.SlowerRanks, []int{1}) {
				t.Errorf("C: %+v", s)
			}

			h.Write(t, filepath.Join(dir, "mpif-sizeof.h"), "") // Open MPI's is made for gfortran
			h.Must(t, dir, "cp", header, ".")
			h.Must(t, dir, h.Flang(slices.Concat([]string{"-I.", "-g", "-O2", h.Path(fortran), "-o", "calls", binding}, flags)...)...)
			out, r := runWithMPI(t, dir, append(launcher, "./calls")...)
			if s := r.at(t, "MPI_Allreduce", fortran, "! reduce"); s.Count != 10 || !slices.Equal(s.SlowerRanks, []int{1}) || strings.Count(out.Stdout, "total 10\n") != 2 {
				t.Errorf("Fortran: %+v\n%s", s, out.Stdout)
			}
		})
	}
}
